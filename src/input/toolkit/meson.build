library_sources += files(
  'diagnostics.c', 'flags.c', 'headers.c', 'log_lines.c', 'mangled.c', 'names.c', 'nvcc.c',
  'pairing.c', 'ptxas.c', 'ptxas_figures.c', 'ptxas_log.c', 'triton.c')
library_sources += files('command_line.c', 'compile_commands.c', 'declarations.c', 'device_code.c', 'preprocessed.c', 'salvage.c')
subdir('records')
