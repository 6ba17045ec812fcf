format: 1
kernel: _Z9transposePKfPfii
source: ptx/transpose.ptx
grid: [16, 256, 1]
block: [32, 8, 1]
dynamic_smem: 0
registers: 10
static_smem: 0
stack: 0
buffers:
  b0: "u8:12582912"
  b1: "u8:146800640"
args:
  - b0
  - b1
  - 2048
  - 512
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 50
  median: 18.624 us
  p10: 18.461 us
  p90: 18.816 us
  total: 931.455 us
  checksum: 7ce4d2bd9d2e4b3f
