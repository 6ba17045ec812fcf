test_programs += {
  'file_flags': files('test_file_flags.c', '../kernel/kernels.c'),
}
