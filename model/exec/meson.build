library_sources += files('access.c', 'block.c', 'collective.c', 'demand.c', 'faults.c', 'index.c',
  'lanes.c', 'loops.c', 'memory.c', 'pattern.c', 'plan.c', 'step.c', 'taint.c', 'tally.c', 'warp.c')
