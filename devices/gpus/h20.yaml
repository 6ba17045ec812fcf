format: 1
device: h20
extends: sm_90
name: NVIDIA H20
link: PCIe 5.0 x16
notes:
  - Its rates come from the press, and are the least certain here.
  - >-
    The published 44 TFLOP/s of FP32 would need 2204 MHz. At the assumed clock its SMs reach 39.5,
    the safer figure until one is measured.
  - FP64 and tensor rates are capped far below those of sm_90. Its FP64 tensor rate is unknown.
  - The link to the host is assumed.
basis: documented
source: published device query; press reports; lamonoai/gpumap

sms: 78
clock: {value: 1980 MHz, basis: assumed, source: an estimate}
peaks:
  fp64: 1 TFLOP/s
  fp32: {value: 44 TFLOP/s, basis: assumed, source: press reports; see the notes}
  fp16: {value: 79.1 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_fp64: {value: 0, basis: assumed, source: not published}
  tensor_tf32: 74 TFLOP/s
  tensor_fp16: 148 TFLOP/s
  tensor_fp16_acc16: {value: 148 TFLOP/s, basis: assumed, source: an estimate}
  tensor_bf16: {value: 148 TFLOP/s, basis: assumed, source: an estimate}
  tensor_fp8: 296 TFLOP/s
  tensor_int8: 296 TOP/s
l2:
  size: 60 MiB
dram:
  size: 96 GiB
  bandwidth: 4000 GB/s
host_link:
  bandwidth: {value: 63 GB/s, basis: assumed, source: an estimate}
