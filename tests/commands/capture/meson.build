test_programs += {'capture_fold': files('test_fold.c'),
                  'capture_replay': files('test_replay.c', 'captures.c')}

if have_cuda
  # The recorder finds both libraries already loaded.
  mock_gpu = shared_library('cuda', 'mock_gpu.c', 'mock_stubs.c', soversion: '1',
                            c_args: mock_arguments, include_directories: private_include,
                            dependencies: threads)
  mock_start = shared_library('cupti', 'mock_start.c', soversion: toolkit_major,
                              include_directories: private_include, link_with: mock_gpu,
                              dependencies: libdl)
  shared_module('mock_plugin', 'mock_plugin.c', link_with: mock_gpu,
                include_directories: private_include, dependencies: threads)
  executable('mock_program', 'mock_program.c', link_with: [mock_gpu, mock_start],
             include_directories: private_include, dependencies: libdl)
  test_programs += {'capture_recorder': files('test_recorder.c', 'captures.c')}
else
  skipped_programs += {'capture_recorder': 'a build with the CUDA Toolkit'}
endif
