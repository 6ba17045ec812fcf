test_programs += {'pictures': files('test_pictures.c', 'subjects.c'),
                  'view_names': files('test_names.c', '../support/kernels.c'),
                  'verdicts': files('test_verdicts.c')}

if find_program('chromium', required: false).found()
  test_programs += {'browser': files('test_browser.c', 'subjects.c')}
else
  skipped_programs += {'browser': 'chromium'}
endif
