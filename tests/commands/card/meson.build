foreach name : ['calibrate', 'measure', 'recording', 'validate']
  test_programs += {'hardware_' + name: files('test_' + name + '.c', 'cards.c')}
endforeach

# The command as a build without the toolkit has it: this gm_backend_open() is found first.
executable('gpumodel_without_cuda', '../../../cuda/absent.c',
           objects: gpumodel.extract_all_objects(recursive: false),
           include_directories: private_include, dependencies: gpumodel_static_dep)

if have_cuda
  mock_arguments = toolkit_arguments + ['-Wno-unused-parameter']
  toolkit_major = cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>',
                                args: toolkit_arguments).to_int() / 1000
  shared_library('cuda', 'mock_driver.c', soversion: '1', c_args: mock_arguments,
                 include_directories: private_include)
  shared_library('cupti', 'mock_cupti.c', soversion: toolkit_major, c_args: mock_arguments)
  shared_module('oldest_cupti', 'mock_cupti.c', c_args: mock_arguments + ['-DGM_OLDEST'])
  test_programs += {'hardware_backend': files('test_backend.c', 'cards.c'),
                    'hardware_objects': files('test_objects.c', 'cards.c')}

  executable('record_times', 'record_times.c', dependencies: gpumodel_static_dep)
  test('gpu', executable('test_gpu', 'test_gpu.c', 'cards.c', dependencies: test_support),
       suite: 'hardware', is_parallel: false, timeout: 1800)
  # It needs a GPU with nothing else to do: meson test --suite hardware
  add_test_setup('offline', exclude_suites: 'hardware', is_default: not meson.is_subproject())
else
  skipped_programs += {'hardware_backend': 'a build with the CUDA Toolkit',
                       'hardware_objects': 'a build with the CUDA Toolkit'}
endif
