format: 1
device: h200-sxm
extends: sm_90
name: NVIDIA H200
link: PCIe 5.0 x16
notes:
  - Tensor peaks other than FP64 are quoted at 1830 MHz, not at the boost clock.
  - The device reports 60 MiB of L2; some tables say 50.
  - CUDA sees 143771 MiB.
basis: documented
source: >-
  NVIDIA's Hopper announcement; published device query; stas00/ml-engineering; lamonoai/gpumap;
  openxla/xla

sms: 132
clock: 1980 MHz
tensor_clock: {value: 1750 MHz, basis: assumed, source: as on an H100 SXM}
peaks:
  fp64: 34 TFLOP/s
  fp32: 67 TFLOP/s
  fp16: 134 TFLOP/s
  tensor_fp64: 67 TFLOP/s
  tensor_tf32: 494.5 TFLOP/s
  tensor_fp16: 989 TFLOP/s
  tensor_fp16_acc16: 989 TFLOP/s
  tensor_bf16: 989 TFLOP/s
  tensor_fp8: 1979 TFLOP/s
  tensor_int8: 1979 TOP/s
l2:
  size: 60 MiB
dram:
  size: 141 GiB
  bandwidth: 4800 GB/s
host_link:
  bandwidth: 63 GB/s
  pinned_to_device.bandwidth: {value: 55 GB/s, basis: assumed, source: the best seen on PCIe 5.0}
  pinned_to_host.bandwidth: {value: 55 GB/s, basis: assumed, source: the best seen on PCIe 5.0}
