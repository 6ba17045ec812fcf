test_programs += {
  'ptx_reader': files('test_reader.c', 'kernels.c'),
  'ptx_async': files('test_async.c', 'kernels.c', 'launch.c'),
  'ptx_blackwell': files('test_blackwell.c'),
  'ptx_counts': files('test_counts.c', 'kernels.c', 'launch.c'),
  'ptx_forms': files('test_forms.c', 'kernels.c', 'launch.c'),
  'ptx_producers': files('test_producers.c', 'kernels.c', 'launch.c'),
  'ptx_values': files('test_values.c', 'kernels.c', 'launch.c'),
  'ptx_triton': files('test_triton.c', '../../accuracy/rows.c'),
}
