library_sources += files(
  'chunks.c', 'costs.c', 'cycle.c', 'engines.c', 'remedies.c', 'schedule.c', 'unroll.c', 'usage.c',
  'in_program.c', 'lru.c', 'occasions.c')
