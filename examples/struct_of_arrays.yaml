# The step of array_of_structs.yaml with an array per field, so that a warp's
# lanes are neighbours in memory.
format: 1
kernel: struct_of_arrays
params: {n: 16777216, dt: 0.5}
grid: n / 256
block: 256
registers: 16
arrays:
  position: {type: float, shape: n}
  velocity: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  position[i] += velocity[i] * dt;
