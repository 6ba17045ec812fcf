test_programs += {
  'model_passes': files('test_passes.c', '../../front/cudac/run.c'),
  'model_recipes': files('test_recipes.c'),
  'model_registers': files('test_registers.c', '../../support/kernels.c'),
  'model_spills': files('test_spills.c', '../../support/kernels.c', '../../accuracy/rows.c'),
}
