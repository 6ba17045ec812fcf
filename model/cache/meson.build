library_sources += files(
  'axes.c',
  'l1.c',
  'ladder.c',
  'misses.c',
  'probes.c',
  'sharing.c',
  'spans.c',
  'sweeps.c',
  'touches.c',
  'traffic.c',
  'typical.c',
)
