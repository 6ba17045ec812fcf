# Each multiply-add asks global memory for 8 bytes, and the caches have to make
# up for it. Compare the intensity per requested byte with matmul_tiled.yaml.
format: 1
kernel: matmul_naive
params: {n: 1024}
grid: [n / 32, n / 8]
block: [32, 8]
registers: 32
arrays:
  a: {type: float, shape: [n, n]}
  b: {type: float, shape: [n, n]}
  c: {type: float, shape: [n, n]}
body: |
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row][k] * b[k][col];
  c[row][col] = sum;
