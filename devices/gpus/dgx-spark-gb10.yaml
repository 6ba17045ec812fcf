format: 1
device: dgx-spark-gb10
extends: sm_121
name: NVIDIA GB10
link: unified memory
notes:
  - >-
    Only 1000 sparse FP4 TFLOP/s is published; the other tensor peaks are halvings of it. A forum
    post measured 53.3 for TF32, 214 for FP8, 215 for INT8 and 427 for FP4.
  - CUDA sees 122570 MiB.
basis: documented
source: published device query; GB10 announcement

sms: 48
clock: 2418 MHz
peaks:
  fp64: {value: 0.464 TFLOP/s, basis: assumed, source: derived from other figures}
  fp32: {value: 29.7 TFLOP/s, basis: assumed, source: derived from other figures}
  fp16: {value: 29.7 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_tf32: {value: 62.5 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_fp16: {value: 125 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_fp16_acc16: {value: 125 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_bf16: {value: 125 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_fp8: {value: 250 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_int8: {value: 250 TOP/s, basis: assumed, source: derived from other figures}
  tensor_fp4: 500 TFLOP/s
l2:
  size: 24 MiB
dram:
  size: 128 GiB
  bandwidth: 273 GB/s
host_link:
  bandwidth: 0
