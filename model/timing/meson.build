library_sources += files('blocks.c', 'issue.c', 'memory.c', 'timing.c', 'units.c')
