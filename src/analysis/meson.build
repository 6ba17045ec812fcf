library_sources += files('advice.c', 'analyze.c', 'limiter.c', 'listing.c', 'metrics.c',
                         'sites.c', 'study.c', 'sweep.c', 'workers.c')
