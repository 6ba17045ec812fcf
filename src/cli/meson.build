# NAME.c defines gm_NAME_command for each name in `commands`; the help lists them in this order.
cli_sources = files('arguments.c', 'help.c', 'lifetime.c', 'main.c', 'output.c', 'values.c')
commands = []

# Calculators
commands += ['occupancy', 'roofline', 'coalesce', 'banks']
cli_sources += files('access.c')

# Kernels
cli_sources += files('kernel_flags.c')
commands += ['analyze']

# Sweeps and pipelines
commands += ['sweep', 'pipeline']

# Tool output and devices
commands += ['inspect', 'diff', 'devices']

# On a GPU
commands += ['validate', 'measure', 'calibrate']
cli_sources += files('card_flags.c')

listed = []
foreach name : commands
  cli_sources += files(name + '.c')
  listed += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'commands.h', configuration: {'GM_COMMANDS(X)': ' '.join(listed)})

gpumodel = executable('gpumodel', cli_sources, dependencies: gpumodel_static_dep, install: true)
