cli_sources = files('access.c', 'analyze.c', 'arguments.c', 'banks.c', 'calibrate.c',
                    'card_flags.c', 'coalesce.c', 'devices.c', 'diff.c', 'help.c', 'inspect.c',
                    'kernel_flags.c', 'lifetime.c', 'main.c', 'measure.c', 'occupancy.c',
                    'output.c', 'pipeline.c', 'roofline.c', 'sweep.c', 'validate.c', 'values.c')

gpumodel = executable('gpumodel', cli_sources, dependencies: gpumodel_static_dep, install: true)
