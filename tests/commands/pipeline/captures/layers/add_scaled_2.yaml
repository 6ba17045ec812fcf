format: 1
kernel: _Z10add_scaledPK6float4S1_PS_f
source: ptx/add_scaled_2.ptx
grid: 16384
block: 256
dynamic_smem: 0
registers: 22
static_smem: 0
stack: 0
buffers:
  b0: "u8:67108864"
  b1: "u8:67108864"
args:
  - b0
  - b1
  - b0
  - "-0.1"
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 50
  median: 47.232 us
  p10: 46.493 us
  p90: 48.163 us
  total: 2365.730 us
  checksum: fe9ee2d81f6c6f37
