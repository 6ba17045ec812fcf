foreach name : ['arguments']
  test_programs += {'kernel_' + name: files('test_' + name + '.c', 'kernels.c')}
endforeach
