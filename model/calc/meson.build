library_sources += files('access.c', 'layout.c', 'occupancy.c', 'roofline.c')
