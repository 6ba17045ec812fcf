format: 1
kernel: lookup
params: {n: 65536, threads: 256, gain: 0.5}
grid: [n / threads, 1]
block: threads
registers: 16
dynamic_smem: 1 KiB
arrays:
  in:      {type: int, shape: n, fill: zero}
  table:   {type: float, shape: [16, 16], space: global}
  out:     {type: float, shape: n}
  stage:   {type: float, shape: 2 * threads, space: shared}
  weights: {type: f32, shape: 4, space: constant, fill: iota}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  stage[2 * threadIdx.x] = table[in[i]];
  __syncthreads();
  if (threadIdx.x % 4) out[i] = gain * weights[1] * stage[2 * (threadIdx.x ^ 1)];
