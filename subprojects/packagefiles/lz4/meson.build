project('lz4', 'c', version: '1.9.4')

library = declare_dependency(include_directories: include_directories('lib', is_system: true),
                             link_with: static_library('lz4', 'lib/lz4.c', pic: true))
