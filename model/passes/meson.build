library_sources += files('bounds.c', 'build.c', 'compile.c', 'contract.c', 'dead.c', 'fold.c',
  'hoist.c', 'merge.c', 'offsets.c', 'predicate.c', 'promote.c', 'regions.c', 'reuse.c',
  'simplify.c', 'ssa.c', 'unroll_fully.c', 'unroll_partly.c')
