test_programs += {
  'inspect_builds': files('inspected.c', 'test_builds.c'),
  'inspect_cubins': files('inspected.c', 'test_cubins.c'),
  'inspect_profiles': files('inspected.c', 'test_profiles.c'),
  'inspect_layouts': files('inspected.c', 'test_layouts.c'),
  'diff': files('inspected.c', 'test_diff.c'),
  'diff_projects': files('inspected.c', 'test_projects.c'),
  'binaries': files('inspected.c', 'test_binaries.c'),
}
