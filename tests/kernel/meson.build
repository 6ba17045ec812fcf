foreach name : ['analyze', 'arguments', 'bad_input', 'examples', 'sources', 'sweep']
  test_programs += {'kernel_' + name: files('test_' + name + '.c', 'kernels.c')}
endforeach
