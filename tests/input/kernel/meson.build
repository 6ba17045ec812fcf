test_programs += {
  'kernel_arguments': files('test_arguments.c', '../../support/kernels.c'),
  'kernel_bad_input': files('test_bad_input.c', '../../support/kernels.c'),
  'kernel_sources': files('test_sources.c', '../../support/kernels.c'),
  'model_declarations': files('test_declarations.c', '../../support/kernels.c'),
}

subdir('from_source')
subdir('buffers')
