if have_cuda
  shared_library('cuda', 'mock_driver.c', soversion: '1',
                 c_args: toolkit_arguments + ['-Wno-unused-parameter'],
                 include_directories: private_include)
endif
