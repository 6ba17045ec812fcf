library_sources += files('l1.c', 'spans.c', 'touches.c', 'traffic.c')
