# The package calls the library through ctypes. It has no extension module, and so one wheel serves
# every Python.
python = import('python').find_installation(pure: true)
install_subdir('gpumodel', install_dir: python.get_install_dir(),
               exclude_directories: ['__pycache__', 'triton/__pycache__'])
