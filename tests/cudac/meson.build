test_programs += {'cudac_constant': files('test_constant.c')}
