library_sources += files('agreement.c', 'chart.c', 'lanes.c', 'occupancy.c', 'roofline.c', 'svg.c')
