subdir('input')
subdir('result')
subdir('device')
subdir('calc')
subdir('cudac')
subdir('ptx')
subdir('compiler')
subdir('kernel')
subdir('analysis')
subdir('pipeline')
subdir('hardware')
subdir('inspect')
subdir('picture')
subdir('report')

libgpumodel = both_libraries('gpumodel', library_sources,
  include_directories: private_include,
  dependencies: library_dependencies,
  link_whole: libbackend,
  gnu_symbol_visibility: 'hidden',
  soversion: '0',
  install: true)

gpumodel_dep = declare_dependency(
  link_with: libgpumodel.get_shared_lib(), include_directories: public_include)
gpumodel_static_dep = declare_dependency(
  link_with: libgpumodel.get_static_lib(), include_directories: public_include,
  dependencies: library_dependencies)

subdir('cli')
