# 0.3 and 0.25 are doubles, so each step converts to FP64 and back.
format: 1
kernel: double_literal
params: {n: 4194304, rounds: 64}
grid: n / 256
block: 256
registers: 16
arrays:
  in:  {type: float, shape: n}
  out: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int k = 0; k < rounds; k++) x = x * 0.3 + 0.25;
  out[i] = x;
