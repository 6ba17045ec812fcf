project('gpumodel', 'c',
  version: '0.1.0',
  meson_version: '>=1.0.1',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'])

fs = import('fs')
cc = meson.get_compiler('c')

# No contraction: the executor must round exactly as the instruction that it stands for.
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
                             '-Wformat=2', '-Wno-missing-field-initializers', '-ffp-contract=off'),
  '-D_XOPEN_SOURCE=700', '-D_DARWIN_C_SOURCE',
  '-DGM_VERSION_TEXT="@0@"'.format(meson.project_version()),
  language: 'c')

link_statically = get_option('static_dependencies')
libm = cc.find_library('m', required: false)
libdl = cc.find_library('dl', required: false)
threads = dependency('threads')
iconv = dependency('iconv')
demangler = (host_machine.system() == 'darwin' ? cc.find_library('c++')
             : cc.find_library('iberty', has_headers: 'libiberty/demangle.h'))
system_libraries = [libm, libdl, threads, iconv, demangler]
# The shared library always takes the shared ones, since a system's archives are seldom PIC.
shared_dependencies = [dependency('yaml-0.1'), dependency('jansson', version: '>=2.11'),
                       dependency('libutf8proc'), dependency('libzstd'), dependency('liblz4')]
libyaml = dependency('yaml-0.1', static: link_statically)
jansson = dependency('jansson', static: link_statically)
utf8proc = dependency('libutf8proc', static: link_statically)
codecs = [dependency('libzstd', static: link_statically),
          dependency('liblz4', static: link_statically)]

public_include = include_directories('include')
private_include = include_directories('include', '.')

library_sources = []
subdir('model')
subdir('devices')
subdir('cuda')
subdir('src')
subdir('include')
if not meson.is_subproject()
  subdir('examples')
  manual_folder = get_option('datadir') / 'doc/gpumodel'
  install_data('README.md', 'CHANGELOG.md', install_dir: manual_folder)
  install_subdir('docs', install_dir: manual_folder)
  install_subdir('examples', install_dir: manual_folder, exclude_files: 'meson.build')
endif

tests = get_option('tests').disable_auto_if(meson.is_subproject())
check = dependency('check', required: tests, static: link_statically)
if check.found()
  subdir('tests')
endif
