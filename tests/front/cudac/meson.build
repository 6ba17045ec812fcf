test_programs += {
  'cudac_chains': files('test_chains.c', 'run.c'),
  'cudac_classes': files('test_classes.c', 'run.c'),
  'cudac_constant': files('test_constant.c'),
  'cudac_index': files('test_index.c'),
  'cudac_meaning': files('test_meaning.c', 'run.c'),
  'cudac_sketch': files('test_sketch.c', 'run.c'),
  'cudac_templates': files('test_templates.c', 'run.c'),
  'cudac_types': files('test_types.c', 'run.c'),
  'cudac_file': files('test_file.c', 'run.c'),
  'cudac_agreement': files('test_agreement.c', 'run.c'),
}

subdir('headers')
