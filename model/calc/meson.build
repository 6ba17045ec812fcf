library_sources += files('access.c', 'occupancy.c', 'roofline.c')
