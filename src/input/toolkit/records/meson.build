library_sources += files(
  'build_log.c', 'causes.c', 'csv.c', 'cubin.c', 'cuobjdump.c', 'elf.c', 'inputs.c', 'launches.c',
  'nsight.c', 'nsight_csv.c', 'nsight_numbers.c', 'nsight_source.c', 'nsight_text.c', 'nvprof.c',
  'profile.c', 'record.c', 'saved.c', 'triton_cache.c')
library_sources += files('binary.c', 'fatbin.c', 'folder.c')
