# The libraries that a wheel links into itself. Each is the system's archive, where that can go into
# a shared library, or else is downloaded and built as its file in subprojects/ says.

# Each one's archive, its header, and a function that reaches what is used of it.
bundled = {
  'libyaml': ['yaml', 'yaml.h', 'yaml_parser_parse'],
  'jansson': ['jansson', 'jansson.h', 'json_load_callback'],
  'utf8proc': ['utf8proc', 'utf8proc.h', 'utf8proc_charwidth'],
  'zstd': ['zstd', 'zstd.h', 'ZSTD_decompress'],
  'lz4': ['lz4', 'lz4.h', 'LZ4_decompress_safe'],
}
shared_dependencies = []
trial_arguments = ['-shared', '-fPIC']
trial_source = ''
if host_machine.system() != 'darwin'
  bundled += {'libiberty': ['iberty', 'libiberty/demangle.h', 'cplus_demangle_v3_components']}
  # In the library itself, its version script makes their symbols local.
  trial_arguments += ['-Wl,--exclude-libs,ALL', '-Wl,--wrap=stdin', '-Wl,-z,text']
  trial_source = fs.read('stdin.c')
  # Nothing else would strip the files, since meson-python copies what was built.
  shared_dependencies += declare_dependency(sources: 'stdin.c',
                                            link_args: ['-Wl,--wrap=stdin', '-s'])
endif

forced = get_option('force_fallback_for')
foreach name, parts : bundled
  # Under a library's own name, Meson would take a wrap for that library in any other build.
  wrap = 'wheel-' + name
  library = cc.find_library(parts[0], has_headers: parts[1], static: true, required: false)
  trial = trial_source + 'void @0@(void); void use(void) { @0@(); }'.format(parts[2])
  if (get_option('wrap_mode') == 'forcefallback' or wrap in forced or not library.found()
      or not cc.links(trial, args: trial_arguments, dependencies: library,
                      name: 'the system\'s @0@ in a shared library'.format(name)))
    library = subproject(wrap, default_options: ['warning_level=0', 'werror=false',
                                                 'c_std=gnu11']).get_variable('library')
  endif
  shared_dependencies += library
endforeach
program_dependencies = shared_dependencies
