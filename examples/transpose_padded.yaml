# One spare float in each row of the tile spreads a column over all 32 banks.
format: 1
kernel: transpose_padded
params: {n: 8192}
grid: [n / 32, n / 32]
block: [32, 8]
registers: 26
arrays:
  in:  {type: float, shape: [n, n]}
  out: {type: float, shape: [n, n]}
body: |
  __shared__ float tile[32][33];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int k = 0; k < 32; k += 8)
    tile[threadIdx.y + k][x] = in[top + threadIdx.y + k][left + x];
  __syncthreads();
  for (int k = 0; k < 32; k += 8)
    out[left + threadIdx.y + k][top + x] = tile[x][threadIdx.y + k];
