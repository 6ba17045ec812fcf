format: 1
device: rtx-a6000
extends: sm_86
name: NVIDIA RTX A6000
link: PCIe 4.0 x16
basis: documented
source: openxla/xla; lamonoai/gpumap; datasheet

sms: 84
clock: 1800 MHz
peaks:
  fp64: 0.605 TFLOP/s
  fp32: 38.7 TFLOP/s
  fp16: 38.7 TFLOP/s
  tensor_tf32: 77.4 TFLOP/s
  tensor_fp16: 154.8 TFLOP/s
  tensor_fp16_acc16: 154.8 TFLOP/s
  tensor_bf16: 154.8 TFLOP/s
  tensor_int8: 310 TOP/s
l2:
  size: 6 MiB
dram:
  size: 48 GiB
  bandwidth: 768 GB/s
host_link:
  bandwidth: 31.5 GB/s
