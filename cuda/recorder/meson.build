# It runs within other people's programs, so it is never built with a sanitizer's runtime.
recorder_library = shared_library('gpumodel_recorder',
  'code.c', 'copies.c', 'distinct.c', 'graphs.c', 'hooks.c', 'images.c', 'launches.c', 'log.c',
  'memory.c', 'objects.c', 'questions.c', 'snapshot.c', 'streams.c', 'table.c', 'times.c',
  c_args: [toolkit_arguments, '-O2', '-fno-sanitize=all'],
  link_args: ['-s', '-fno-sanitize=all'],
  include_directories: private_include,
  dependencies: [libdl, threads],
  gnu_symbol_visibility: 'hidden')

backend_sources += files('find.c')
backend_sources += custom_target(input: recorder_library, output: 'recorder_bytes.c', capture: true,
  command: [find_program('../embed.sh'), 'gm_recorder_bytes', '@INPUT@'])
