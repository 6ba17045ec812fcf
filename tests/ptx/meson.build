foreach name : ['compiler', 'names', 'reader']
  test_programs += {'ptx_' + name: files('test_' + name + '.c', 'kernels.c')}
endforeach
foreach name : ['counts', 'producers', 'values']
  test_programs += {'ptx_' + name: files('test_' + name + '.c', 'kernels.c', 'launch.c')}
endforeach
