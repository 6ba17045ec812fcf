library_sources += files(
  'advice.c', 'answer.c', 'host_steps.c', 'kernels.c', 'plan.c', 'spans.c', 'steps.c', 'stream_order.c', 'trace.c')
library_sources += files('guesses.c', 'jobs.c', 'kernel_advice.c', 'memory.c', 'ranking.c', 'starts.c', 'startup.c', 'totals.c')
