test_programs += {
  'inspect_builds': files('inspected.c', 'test_builds.c'),
  'inspect_cubins': files('inspected.c', 'test_cubins.c'),
  'inspect_profiles': files('inspected.c', 'test_profiles.c'),
  'diff': files('inspected.c', 'test_diff.c'),
}
