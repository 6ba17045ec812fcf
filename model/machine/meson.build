library_sources += files('fusion.c', 'liveness.c', 'machine.c', 'recipes.c', 'schedule.c',
  'select.c')
