library_sources += files(
  'answer.c', 'arguments.c', 'buffers.c', 'capture.c', 'code.c', 'contents.c', 'fold.c', 'folder.c',
  'kernel_file.c', 'log_reader.c', 'merge.c', 'pairing.c', 'pipeline_file.c', 'plan.c', 'ptx_cut.c',
  'recording.c', 'sequence.c', 'slice.c', 'summary.c', 'times.c')
