library_sources += files('curves.c', 'dtype.c', 'measured.c', 'obstacles.c', 'occupancy.c',
                         'occupancy_api.c', 'question.c', 'roofline.c', 'roofline_api.c')
