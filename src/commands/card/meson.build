library_sources += files(
  'bench.c', 'card.c', 'droop.c', 'groups.c', 'identify.c', 'job.c', 'probes.c', 'recording.c',
  'surfaces.c', 'units.c')
