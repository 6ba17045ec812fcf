library_sources += files('delays.c', 'fusion.c', 'liveness.c', 'machine.c', 'recipes.c',
  'schedule.c', 'select.c')
