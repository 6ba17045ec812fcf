# Memory comes in 32-byte sectors, however little of each a warp uses.
# Try: --set stride=1, or --set stride=1 --set offset=1
format: 1
kernel: strided_read
params: {n: 8388608, stride: 4, offset: 0}
grid: n / 256
block: 256
registers: 16
arrays:
  in:  {type: float, shape: n * stride + offset}
  out: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride + offset];
