format: 1
device: rtx-3090
extends: sm_86
name: NVIDIA GeForce RTX 3090
link: PCIe 4.0 x16
notes:
  - The link to the host is assumed.
basis: documented
source: GA102 whitepaper; third-party specification page

sms: 82
clock: 1695 MHz
peaks:
  fp64: {value: 0.556 TFLOP/s, basis: assumed, source: derived from other figures}
  fp32: 35.6 TFLOP/s
  fp16: {value: 35.6 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_tf32: {value: 35.6 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_fp16: 71 TFLOP/s
  tensor_fp16_acc16: 142 TFLOP/s
  tensor_bf16: {value: 71 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_int8: {value: 284.7 TOP/s, basis: assumed, source: derived from other figures}
l2:
  size: 6 MiB
dram:
  size: 24 GiB
  bandwidth: 936 GB/s
host_link:
  bandwidth: {value: 31.5 GB/s, basis: assumed, source: an estimate}
