format: 1
kernel: _Z10add_scaledPK6float4S1_PS_f
source: ptx/add_scaled_2.ptx
grid: 1024
block: 256
dynamic_smem: 0
registers: 22
static_smem: 0
stack: 0
buffers:
  b0: "u8:4194304"
  b1: "u8:146800640"
  b2: "u8:8388608"
args:
  - b0
  - b1
  - b2
  - 0.5
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 100
  median: 3.375 us
  p10: 2.144 us
  p90: 3.814 us
  total: 300.382 us
  checksum: a2e98fdcdbb8f47f
