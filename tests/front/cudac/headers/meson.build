test_programs += {
  'cudac_cub': files('test_cub.c', '../run.c'),
  'cudac_hopper': files('test_hopper.c', '../run.c'),
  'cudac_includes': files('test_includes.c', '../run.c'),
  'cudac_runtime': files('test_runtime.c', '../run.c'),
  'cudac_statements': files('test_statements.c', '../run.c'),
  'cudac_textures': files('test_textures.c', '../run.c'),
  'cudac_library': files('test_library.c', '../run.c'),
}
