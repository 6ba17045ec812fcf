format: 1
device: rtx-4080
extends: sm_89
name: NVIDIA GeForce RTX 4080
link: PCIe 4.0 x16
notes:
  - The FP8 peak is with FP32 accumulation; it is 390 TFLOP/s with FP16.
basis: documented
source: lamonoai/gpumap; third-party specification page

sms: 76
clock: 2505 MHz
peaks:
  fp64: 0.762 TFLOP/s
  fp32: 48.7 TFLOP/s
  fp16: 48.7 TFLOP/s
  tensor_tf32: 49 TFLOP/s
  tensor_fp16: 97 TFLOP/s
  tensor_fp16_acc16: 195 TFLOP/s
  tensor_bf16: 97 TFLOP/s
  tensor_fp8: {value: 194.9 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_int8: 390 TOP/s
l2:
  size: 64 MiB
dram:
  size: 16 GiB
  bandwidth: 717 GB/s
host_link:
  bandwidth: 31.5 GB/s
