format: 1
device: h100-sxm
extends: sm_90
name: NVIDIA H100 80GB HBM3
link: PCIe 5.0 x16
notes:
  - Tensor peaks other than FP64 are quoted at 1830 MHz, not at the boost clock.
  - CUDA sees 81559 MiB.
basis: documented
source: NVIDIA's Hopper announcement; lamonoai/gpumap; markdewing/AI_kernels

sms: 132
clock: 1980 MHz
tensor_clock: {value: 1750 MHz, basis: assumed, source: tensor kernels ran at 1660 to 1810 MHz}
peaks:
  fp64: 33.5 TFLOP/s
  fp32: 66.9 TFLOP/s
  fp16: 134 TFLOP/s
  tensor_fp64: 66.9 TFLOP/s
  tensor_tf32: 494.7 TFLOP/s
  tensor_fp16: 989.4 TFLOP/s
  tensor_fp16_acc16: 989.4 TFLOP/s
  tensor_bf16: 989.4 TFLOP/s
  tensor_fp8: 1978.9 TFLOP/s
  tensor_int8: 1979 TOP/s
l1:
  latency: {value: 40 cycles, basis: measured, source: markdewing/AI_kernels}
l2:
  size: 50 MiB
  latency: {value: 291 cycles, basis: measured, source: markdewing/AI_kernels}
dram:
  size: 80 GiB
  bandwidth: 3352 GB/s
  latency: {value: 700 cycles, basis: measured, source: markdewing/AI_kernels}
host_link:
  bandwidth: 63 GB/s
  pinned_to_device.bandwidth: {value: 55 GB/s, basis: assumed, source: the best seen on PCIe 5.0}
  pinned_to_host.bandwidth: {value: 55 GB/s, basis: assumed, source: the best seen on PCIe 5.0}
