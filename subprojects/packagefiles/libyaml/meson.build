project('libyaml', 'c', version: '0.2.5')

version = ['-DYAML_VERSION_STRING="0.2.5"', '-DYAML_VERSION_MAJOR=0', '-DYAML_VERSION_MINOR=2',
           '-DYAML_VERSION_PATCH=5']
library = declare_dependency(
  include_directories: include_directories('include', is_system: true),
  link_with: static_library('yaml', 'src/api.c', 'src/loader.c', 'src/parser.c', 'src/reader.c',
                            'src/scanner.c', include_directories: 'include', c_args: version,
                            pic: true))
