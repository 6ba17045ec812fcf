library_sources += files('search.c', 'standard.c')
