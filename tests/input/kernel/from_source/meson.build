foreach name : ['binding', 'indices', 'objects', 'questions', 'table']
  test_programs += {'source_' + name: files('test_' + name + '.c', 'sources.c',
                                            '../../../support/kernels.c')}
endforeach
