library_sources += files('program.c', 'types.c')
