library_sources += files('buffer.c', 'effects.c', 'graph.c', 'induction.c', 'layout.c', 'program.c',
  'structure.c', 'types.c')
