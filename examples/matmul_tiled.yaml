# A block loads each tile once and uses it `tile` times from shared memory.
# Try: --set tile=16
format: 1
kernel: matmul_tiled
params: {n: 1024, tile: 32}
grid: [n / tile, n / tile]
block: [tile, tile]
registers: 32
arrays:
  a:      {type: float, shape: [n, n]}
  b:      {type: float, shape: [n, n]}
  c:      {type: float, shape: [n, n]}
  a_tile: {type: float, shape: [tile, tile], space: shared}
  b_tile: {type: float, shape: [tile, tile], space: shared}
body: |
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  float sum = 0;
  for (int base = 0; base < n; base += tile) {
    a_tile[y][x] = a[row][base + x];
    b_tile[y][x] = b[base + y][col];
    __syncthreads();
    for (int k = 0; k < tile; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row][col] = sum;
