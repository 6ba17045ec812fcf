project('libiberty', 'c', version: '20230104')

# Only the demangler, whose two files may be linked into any program.
subdir('installed/libiberty')
features = ['-DHAVE_ALLOCA_H', '-DHAVE_DECL_BASENAME', '-DHAVE_LIMITS_H', '-DHAVE_STDLIB_H',
            '-DHAVE_STRING_H']
library = declare_dependency(
  include_directories: include_directories('installed', is_system: true),
  link_with: static_library('iberty', 'libiberty/cp-demangle.c', 'libiberty/cp-demint.c',
                            include_directories: 'include', c_args: features, pic: true))
