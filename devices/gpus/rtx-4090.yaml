format: 1
device: rtx-4090
extends: sm_89
name: NVIDIA GeForce RTX 4090
link: PCIe 4.0 x16
notes:
  - The FP8 peak is with FP32 accumulation; it is 660.6 TFLOP/s with FP16.
basis: documented
source: RTX whitepaper; Ada whitepaper; third-party specification page; lamonoai/gpumap

sms: 128
clock: 2520 MHz
peaks:
  fp64: 1.29 TFLOP/s
  fp32: 82.6 TFLOP/s
  fp16: 82.6 TFLOP/s
  tensor_tf32: 82.6 TFLOP/s
  tensor_fp16: 165.2 TFLOP/s
  tensor_fp16_acc16: 330.3 TFLOP/s
  tensor_bf16: 165.2 TFLOP/s
  tensor_fp8: 330.3 TFLOP/s
  tensor_int8: 660.6 TOP/s
l1:
  latency: {value: 40 cycles, basis: measured, source: markdewing/AI_kernels}
l2:
  size: 72 MiB
  latency: {value: 296 cycles, basis: measured, source: markdewing/AI_kernels}
dram:
  size: 24 GiB
  bandwidth: 1008 GB/s
  latency: {value: 636 cycles, basis: measured, source: markdewing/AI_kernels}
host_link:
  bandwidth: 31.5 GB/s
