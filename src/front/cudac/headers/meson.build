library_sources += files('builtin.c', 'search.c', 'standard.c')

foreach name : ['cooperative_groups', 'group_algorithms', 'wmma']
  library_sources += custom_target(input: name + '.cuh', output: name + '_text.c', capture: true,
    command: [find_program('../../../../cuda/embed.sh'), 'gm_header_' + name, '@INPUT@'])
endforeach
