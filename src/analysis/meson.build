library_sources += files('analyze.c', 'limiter.c', 'listing.c', 'metrics.c', 'sites.c', 'study.c',
                         'sweep.c', 'workers.c')
