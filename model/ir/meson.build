library_sources += files(
  'buffer.c', 'copy.c', 'effects.c', 'graph.c', 'induction.c', 'layout.c', 'machine.c', 'print.c',
  'print_machine.c', 'product_cost.c', 'program.c', 'structure.c', 'types.c', 'verify.c')
library_sources += files('descriptors.c')
subdir('arithmetic')
library_sources += files('tensor_map.c')
