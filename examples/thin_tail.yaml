# An H100 holds 264 of these blocks at once, so the 265th runs alone.
# Try: --set blocks=264
format: 1
kernel: thin_tail
params: {n: 8388608, blocks: 265, rounds: 256}
grid: blocks
block: 1024
registers: 16
arrays:
  data: {type: float, shape: n}
body: |
  int step = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
    float x = data[i];
    for (int k = 0; k < rounds; k++) x = x * x + 0.125f;
    data[i] = x;
  }
