foreach name : ['compiler', 'names', 'reader']
  test_programs += {'ptx_' + name: files('test_' + name + '.c', 'kernels.c')}
endforeach
