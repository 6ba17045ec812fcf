format: 1
device: rtx-5090
extends: sm_120
name: NVIDIA GeForce RTX 5090
link: PCIe 5.0 x16
notes:
  - The FP8 peak is with FP32 accumulation; it is 838 TFLOP/s with FP16.
  - Cards run above the rated boost clock; 221 to 224 tensor TFLOP/s have been measured for FP16.
basis: documented
source: published device query; RTX whitepaper; lamonoai/gpumap

sms: 170
clock: 2407 MHz
peaks:
  fp64: 1.64 TFLOP/s
  fp32: 104.8 TFLOP/s
  fp16: 104.8 TFLOP/s
  tensor_tf32: 104.8 TFLOP/s
  tensor_fp16: 209.5 TFLOP/s
  tensor_fp16_acc16: 419 TFLOP/s
  tensor_bf16: 209.5 TFLOP/s
  tensor_fp8: 419 TFLOP/s
  tensor_int8: 838 TOP/s
  tensor_fp4: 1676 TFLOP/s
l1:
  latency: {value: 44 cycles, basis: measured, source: markdewing/AI_kernels}
l2:
  size: 96 MiB
  latency: {value: 360 cycles, basis: measured, source: markdewing/AI_kernels}
dram:
  size: 32 GiB
  bandwidth: 1792 GB/s
  latency: {value: 936 cycles, basis: measured, source: markdewing/AI_kernels}
host_link:
  bandwidth: 63 GB/s
