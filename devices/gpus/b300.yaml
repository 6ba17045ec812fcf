format: 1
device: b300
extends: sm_103
name: NVIDIA B300 SXM6 AC
link: PCIe 6.0 x16
notes:
  - >-
    This is the HGX B300. The 160 SMs, 288 GB and 8000 GB/s of other tables are not what the
    device reports.
  - >-
    The datasheet gives 153.5 TOP/s for INT8, the HGX page about 187, and stas00/ml-engineering
    4500.
basis: documented
source: >-
  openxla/xla; datasheet; NVIDIA's Blackwell Ultra announcement; stas00/ml-engineering;
  markdewing/AI_kernels

sms: 148
clock: 2032 MHz
peaks:
  fp64: 1.2 TFLOP/s
  fp32: 75 TFLOP/s
  fp16: {value: 77.0 TFLOP/s, basis: assumed, source: derived from other figures}
  tensor_tf32: 1100 TFLOP/s
  tensor_fp16: 2250 TFLOP/s
  tensor_fp16_acc16: {value: 2250 TFLOP/s, basis: assumed, source: an estimate}
  tensor_bf16: 2250 TFLOP/s
  tensor_fp8: 4500 TFLOP/s
  tensor_int8: 153.5 TOP/s
  tensor_fp4: 14000 TFLOP/s
l2:
  size: 126.5 MiB
dram:
  size: 270 GiB
  bandwidth: 7672 GB/s
host_link:
  bandwidth: 121 GB/s
