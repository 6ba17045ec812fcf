library_sources += files('log_lines.c', 'ptxas_figures.c', 'ptxas_log.c')
