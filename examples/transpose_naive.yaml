# Rows are read and columns written, so each lane stores to a sector of its own.
# transpose.yaml is the next step.
format: 1
kernel: transpose_naive
params: {n: 8192}
grid: [n / 32, n / 8]
block: [32, 8]
registers: 16
arrays:
  in:  {type: float, shape: [n, n]}
  out: {type: float, shape: [n, n]}
body: |
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  out[col][row] = in[row][col];
