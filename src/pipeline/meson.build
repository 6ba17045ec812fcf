library_sources += files('advice.c', 'answer.c', 'file.c', 'kernels.c', 'load.c', 'plan.c', 'spans.c',
                         'steps.c', 'trace.c')
