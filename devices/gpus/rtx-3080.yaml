format: 1
device: rtx-3080
extends: sm_86
name: NVIDIA GeForce RTX 3080
link: PCIe 4.0 x16
notes:
  - This is the 10 GB model; the 12 GB model has 70 SMs and 912 GB/s.
basis: documented
source: GA102 whitepaper; lamonoai/gpumap

sms: 68
clock: 1710 MHz
peaks:
  fp64: 0.465 TFLOP/s
  fp32: 29.8 TFLOP/s
  fp16: 29.8 TFLOP/s
  tensor_tf32: 29.8 TFLOP/s
  tensor_fp16: 59.5 TFLOP/s
  tensor_fp16_acc16: 119 TFLOP/s
  tensor_bf16: 59.5 TFLOP/s
  tensor_int8: 238 TOP/s
l2:
  size: 5 MiB
dram:
  size: 10 GiB
  bandwidth: 760 GB/s
host_link:
  bandwidth: 31.5 GB/s
