library_sources += files(
  'advice.c', 'answer.c', 'host_steps.c', 'kernels.c', 'plan.c', 'spans.c', 'steps.c', 'stream_order.c', 'trace.c')
