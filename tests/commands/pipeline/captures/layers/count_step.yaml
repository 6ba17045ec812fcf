format: 1
kernel: _Z10count_stepPf
source: ptx/count_step.ptx
grid: 1
block: 32
dynamic_smem: 0
registers: 8
static_smem: 0
stack: 0
buffers:
  b0: "u8:128"
args:
  - b0
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 50
  median: 1.056 us
  p10: 1.024 us
  p90: 1.187 us
  total: 53.507 us
  checksum: 7f4c7f7deca3dcf9
