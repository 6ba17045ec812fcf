foreach name : ['cudac', 'launches', 'ptx', 'kernel', 'inputs', 'inspect', 'pipeline']
  target = files('fuzz.c', 'fuzz_@0@.c'.format(name))
  if get_option('fuzzers')
    executable('fuzz_' + name, target, 'engine.c', '../support/verify.c',
               link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=open'],
               include_directories: private_include, dependencies: gpumodel_static_dep)
  else
    test('fuzzed_' + name,
         executable('test_fuzzed_' + name, target, 'replay.c',
                    c_args: '-DTARGET="@0@"'.format(name), dependencies: test_support),
         timeout: 1800)
  endif
endforeach
