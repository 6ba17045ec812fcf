# One add per 12 bytes moved: the plainest memory-bound kernel.
# Try: --set threads=32
format: 1
kernel: vector_add
params: {n: 16777216, threads: 256}
grid: (n + threads - 1) / threads
block: threads
registers: 16
arrays:
  a:   {type: float, shape: n}
  b:   {type: float, shape: n}
  out: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a[i] + b[i];
