test_programs += {
  'ptx_compiler': files('test_compiler.c', '../../front/ptx/kernels.c'),
  'ptx_names': files('test_names.c', '../../front/ptx/kernels.c'),
  'device_code': files('test_device_code.c', '../../support/kernels.c'),
  'compile_commands': files('test_compile_commands.c', '../../support/kernels.c'),
  'tools': files('test_tools.c', '../../support/kernels.c'),
  'ptx_callers': files('test_callers.c', '../../front/ptx/kernels.c'),
}
