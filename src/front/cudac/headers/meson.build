library_sources += files('builtin.c', 'pytorch.c', 'search.c', 'standard.c')

foreach name : ['async_copy', 'barrier', 'bulk_copy', 'cluster', 'cooperative_groups', 'cub',
                'curand', 'device_runtime', 'fp8', 'group_algorithms', 'mbarrier', 'ptx',
                'runtime_types', 'simd', 'texture', 'traits', 'wmma']
  library_sources += custom_target(input: name + '.cuh', output: name + '_text.c', capture: true,
    command: [find_program('../../../../cuda/embed.sh'), 'gm_header_' + name, '@INPUT@'])
endforeach
