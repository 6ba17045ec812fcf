test_programs += {
  'kernel_buffers': files('test_buffers.c', '../../../support/kernels.c', '../../../accuracy/rows.c'),
  'kernel_objects': files('test_objects.c', '../../../support/kernels.c'),
}
