test_programs += {'terminal': files('test_terminal.c')}
