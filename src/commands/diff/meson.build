library_sources += files(
  'diff.c', 'footing.c', 'prediction.c', 'project.c', 'sides.c', 'standings.c', 'unanswered.c')
