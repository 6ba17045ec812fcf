format: 1
kernel: _Z8sum_rowsPKfPfi
source: ptx/sum_rows.ptx
grid: 2048
block: 32
dynamic_smem: 0
registers: 32
static_smem: 0
stack: 0
buffers:
  b0: "u8:146800640"
  b1: "u8:8320"
args:
  - b0
  - b1
  - 512
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 50
  median: 2.623 us
  p10: 2.592 us
  p90: 2.659 us
  total: 131.164 us
  checksum: 365888993d4d011c
