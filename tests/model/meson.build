test_programs += {'model_passes': files('test_passes.c', '../cudac/run.c')}
