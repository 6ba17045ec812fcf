format: 1
device: l4
extends: sm_89
name: NVIDIA L4
link: PCIe 4.0 x16
notes:
  - Some tables list 60 SMs; the device reports 58.
  - Its power limit is 72 W.
  - CUDA sees 22518 MiB.
basis: documented
source: published device query; datasheet; lamonoai/gpumap

sms: 58
clock: 2040 MHz
peaks:
  fp64: 0.473 TFLOP/s
  fp32: 30.3 TFLOP/s
  fp16: 30.3 TFLOP/s
  tensor_tf32: 60 TFLOP/s
  tensor_fp16: 121 TFLOP/s
  tensor_fp16_acc16: 121 TFLOP/s
  tensor_bf16: 121 TFLOP/s
  tensor_fp8: 242 TFLOP/s
  tensor_int8: 242 TOP/s
l2:
  size: 48 MiB
dram:
  size: 24 GiB
  bandwidth: 300 GB/s
host_link:
  bandwidth: 31.5 GB/s
