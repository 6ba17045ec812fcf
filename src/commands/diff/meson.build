library_sources += files(
  'captures.c', 'diff.c', 'footing.c', 'prediction.c', 'project.c', 'sides.c', 'standings.c', 'unanswered.c')
