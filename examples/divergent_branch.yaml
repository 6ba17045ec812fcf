# Neighbouring lanes take different sides, so each warp runs both in turn.
# Try: --set group=32
format: 1
kernel: divergent_branch
params: {n: 4194304, group: 1, rounds: 256}
grid: n / 256
block: 256
registers: 16
arrays:
  in:  {type: float, shape: n}
  out: {type: float, shape: n}
body: |
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  if (i / group % 2 == 0) {
    for (int k = 0; k < rounds; k++) x = x * 0.5f + 1.0f;
  } else {
    for (int k = 0; k < rounds; k++) x = x * x - 0.25f;
  }
  out[i] = x;
