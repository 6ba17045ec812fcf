# The kernel of these pipelines: `times` multiply-adds on each element, in place.
format: 1
kernel: scale
params: {n: 65536, times: 1}
grid: (n + 255) / 256
block: 256
registers: 16
arrays:
  x: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float value = x[i];
    for (int k = 0; k < times; k++) value = value * 0.99f + 0.01f;
    x[i] = value;
  }
