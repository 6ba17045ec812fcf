fuzzers = []
foreach name : ['cudac', 'launches', 'ptx', 'kernel', 'inputs', 'inspect', 'pipeline']
  target = files('fuzz.c', 'fuzz_@0@.c'.format(name))
  if get_option('fuzzers')
    fuzzers += executable('fuzz_' + name, target, 'engine.c', '../support/verify.c',
      link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=open'],
      include_directories: private_include, dependencies: gpumodel_static_dep)
  endif
  test('fuzzed_' + name,
       executable('test_fuzzed_' + name, target, 'replay.c',
                  c_args: '-DTARGET="@0@"'.format(name), dependencies: test_support),
       timeout: 1800)
endforeach
if get_option('fuzzers')
  alias_target('fuzzers', fuzzers)
endif
