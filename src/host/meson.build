library_sources += files(
  'cache.c', 'decompress.c', 'encoding.c', 'keeper.c', 'process.c', 'protect.c', 'read.c',
  'real_path.c', 'tools.c', 'unicode.c', 'workers.c', 'write.c',
  'deadline.c', 'draft.c', 'program.c')
