format: 1
kernel: _Z5embedPKiPK6float4PS1_
source: ptx/embed.ptx
grid: 2048
block: 128
dynamic_smem: 0
registers: 18
static_smem: 0
stack: 0
buffers:
  b0: "u8:8192:head=data/embed.b0.bin"
  b1: "u8:142606336"
  b2: "u8:16777216"
args:
  - b0
  - b1
  - b2
measured:
  gpu: NVIDIA H200
  device: h200-sxm
  count: 49
  median: 3.808 us
  p10: 3.674 us
  p90: 4.032 us
  total: 189.373 us
  checksum: 20b62658d605e8b7
