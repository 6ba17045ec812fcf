library_sources += files('banks_api.c', 'coalesce_api.c', 'curves.c', 'dtype.c', 'measured.c',
                         'obstacles.c', 'occupancy.c', 'occupancy_api.c', 'question.c',
                         'requests.c', 'roofline.c', 'roofline_api.c')
