# Five points of a grid with a border of one cell. The border shifts each row
# off the 32-byte sectors. Try: --set width=4 --set height=64
format: 1
kernel: stencil
params: {n: 4096, width: 32, height: 8}
grid: [n / width, n / height]
block: [width, height]
registers: 20
arrays:
  in:  {type: float, shape: [n + 2, n + 2]}
  out: {type: float, shape: [n, n]}
body: |
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  float across = in[y][x - 1] + in[y][x + 1];
  float along = in[y - 1][x] + in[y + 1][x];
  out[y - 1][x - 1] = across + along - 4.0f * in[y][x];
