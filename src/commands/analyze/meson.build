library_sources += files(
  'advice.c', 'analyze.c', 'analyzed_launch.c', 'dump.c', 'inputs.c', 'limiter.c', 'kernels.c', 'launches.c', 'listing.c', 'origin.c',
  'metrics.c', 'omissions.c', 'sites.c')
