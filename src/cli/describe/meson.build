describe = executable('describe', 'bash.c', 'fish.c', 'main.c', 'man.c', 'offers.c', 'zsh.c',
                      objects: gpumodel.extract_objects(cli_sources),
                      include_directories: include_directories('..'),
                      dependencies: gpumodel_static_dep)

data_folder = get_option('datadir')
foreach form, place : {'man': [get_option('mandir') / 'man1', 'gpumodel.1'],
                       'bash': [data_folder / 'bash-completion/completions', 'gpumodel.bash'],
                       'zsh': [data_folder / 'zsh/site-functions', '_gpumodel'],
                       'fish': [data_folder / 'fish/vendor_completions.d', 'gpumodel.fish']}
  custom_target(output: place[1], command: [describe, form], capture: true,
                install: true, install_dir: place[0])
endforeach
