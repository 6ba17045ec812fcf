project('jansson', 'c', version: '2.14')

configure_file(input: 'src/jansson_config.h.in', output: 'jansson_config.h', configuration: {
  'json_inline': 'inline', 'json_have_long_long': 1, 'json_have_localeconv': 1,
  'json_have_atomic_builtins': 1, 'json_have_sync_builtins': 1, 'var': 'var'})

features = {'USE_URANDOM': 1, 'INITIAL_HASHTABLE_ORDER': 3}
foreach feature : ['ATOMIC_BUILTINS', 'CLOSE', 'FCNTL_H', 'GETPID', 'GETTIMEOFDAY', 'OPEN', 'READ',
                   'SCHED_H', 'SCHED_YIELD', 'STDINT_H', 'SYS_PARAM_H', 'SYS_STAT_H', 'SYS_TIME_H',
                   'SYS_TYPES_H', 'UNISTD_H']
  features += {'HAVE_' + feature: 1}
endforeach
configure_file(output: 'jansson_private_config.h', configuration: features)

sources = []
foreach name : ['dump', 'error', 'hashtable', 'hashtable_seed', 'load', 'memory', 'pack_unpack',
                'strbuffer', 'strconv', 'utf', 'value']
  sources += 'src' / name + '.c'
endforeach
library = declare_dependency(
  include_directories: include_directories('.', 'src', is_system: true),
  link_with: static_library('jansson', sources, c_args: '-DHAVE_CONFIG_H', pic: true))
