library_sources += files(
  'axes.c', 'footprint.c', 'l1.c', 'ladder.c', 'misses.c', 'outlier.c', 'probes.c', 'ranges.c',
  'reconcile.c', 'replay.c', 'scan.c', 'sharing.c', 'start.c', 'sweeps.c', 'touches.c', 'traffic.c', 'typical.c')
