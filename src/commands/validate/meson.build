library_sources += files(
  'accesses.c', 'occupancy.c', 'roofline.c', 'time.c', 'units.c', 'validate.c', 'whole_kernel.c')
