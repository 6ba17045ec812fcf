library_sources += files('log_lines.c', 'ptxas_figures.c', 'ptxas_log.c')
library_sources += files('cache.c', 'diagnostics.c', 'flags.c', 'mangled.c', 'names.c', 'nvcc.c',
                         'process.c', 'ptxas.c', 'triton.c')
