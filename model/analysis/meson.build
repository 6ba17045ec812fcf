library_sources += files('analysis.c', 'caveats.c', 'counters.c', 'quota.c', 'sampling.c')
