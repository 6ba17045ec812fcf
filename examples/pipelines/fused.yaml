# The hundred steps of tiny_steps.yaml in one kernel.
format: 1
pipeline: fused
params: {n: 65536}
steps:
  - {kernel: scale.yaml, params: {n: n, times: 100}}
