test_programs += {'recorded_arithmetic': files('test_recorded.c')}
test_programs += {'fills': files('test_fills.c')}
