project('utf8proc', 'c', version: '2.8.0')

library = declare_dependency(
  include_directories: include_directories('.', is_system: true),
  link_with: static_library('utf8proc', 'utf8proc.c', c_args: '-DUTF8PROC_STATIC', pic: true))
