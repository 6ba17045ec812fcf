library_sources += files(
  'bench.c', 'calibrate.c', 'calibrate_atomics.c', 'calibrate_dram.c', 'calibrate_dram_load.c',
  'calibrate_issue.c', 'calibrate_l2.c', 'calibrate_launch.c', 'calibrate_pipes.c',
  'calibrate_queues.c', 'calibrate_sm_memory.c', 'card.c', 'groups.c', 'identify.c', 'job.c',
  'measure.c', 'measure_pipeline.c', 'probes.c', 'recording.c', 'validate.c',
  'validate_accesses.c', 'validate_occupancy.c', 'validate_roofline.c', 'validate_time.c')
