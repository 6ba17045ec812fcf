library_sources += files('builder.c', 'result.c')
