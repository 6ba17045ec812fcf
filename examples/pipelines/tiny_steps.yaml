# A hundred elementwise steps on a small array: each takes less than its launch.
# Try: --launch graph, --launch-cost 12us, --set n=16777216, and fused.yaml
format: 1
pipeline: tiny_steps
params: {n: 65536}
steps:
  - {kernel: scale.yaml, params: {n: n}, repeat: 100}
