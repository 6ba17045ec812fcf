test_programs += {
  'cudac_includes': files('test_includes.c', '../run.c'),
  'cudac_statements': files('test_statements.c', '../run.c'),
  'cudac_library': files('test_library.c', '../run.c'),
}
