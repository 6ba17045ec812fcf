test_programs += {
  'access': files('test_access.c'),
  'cluster_occupancy': files('test_clusters.c', '../../support/kernels.c'),
  'occupancy': files('test_occupancy.c'),
  'roofline': files('test_roofline.c'),
  'shared_requests': files('test_shared_requests.c'),
}

# CUDA 13.0's header is the first that knows sm_110 and sm_121.
oracle_arguments = []
oracle_folder = get_variable('toolkit_root', '/usr/local/cuda') / 'include'
if fs.is_dir(oracle_folder) and oracle_folder != '/usr/include'
  oracle_arguments += '-isystem' + oracle_folder
endif
if cc.has_member('struct cudaOccFuncAttributes', 'virtualResourceCount',
                 prefix: '#include <cuda_occupancy.h>', args: oracle_arguments)
  oracle = declare_dependency(sources: files('oracle.c'), compile_args: oracle_arguments,
                              include_directories: private_include,
                              dependencies: gpumodel_static_dep)
  test('occupancy_header',
       executable('test_occupancy_header', 'test_header.c', dependencies: [test_support, oracle]),
       timeout: 1800)
  benchmark('occupancy', executable('bench_occupancy', 'bench_occupancy.c', dependencies: oracle))
  executable('record_occupancy', 'record_occupancy.c', dependencies: oracle)
else
  skipped_programs += {'occupancy_header': 'the headers of CUDA 13.0 or later'}
endif
