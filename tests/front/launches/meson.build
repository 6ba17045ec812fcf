test_programs += {
  'launches': files('test_launches.c', 'describe.c'),
  'launches_unknown': files('test_unknown.c', 'describe.c'),
  'launches_effects': files('test_effects.c', 'describe.c'),
  'launches_steps': files('test_steps.c', 'describe.c'),
}
