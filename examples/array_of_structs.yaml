# Each particle is a record of 8 floats, and a step uses two of them. A warp's
# 32 lanes land in 32 sectors. Compare with struct_of_arrays.yaml.
format: 1
kernel: array_of_structs
params: {n: 16777216, fields: 8, position: 0, velocity: 3, dt: 0.5}
grid: n / 256
block: 256
registers: 16
arrays:
  particles: {type: float, shape: [n, fields]}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  particles[i][position] += particles[i][velocity] * dt;
