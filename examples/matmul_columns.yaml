# matmul_naive.yaml with threadIdx.x choosing the row, so that a warp reads a
# column of a.
format: 1
kernel: matmul_columns
params: {n: 1024}
grid: [n / 32, n / 32]
block: [32, 32]
registers: 32
arrays:
  a: {type: float, shape: [n, n]}
  b: {type: float, shape: [n, n]}
  c: {type: float, shape: [n, n]}
body: |
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row][k] * b[k][col];
  c[row][col] = sum;
