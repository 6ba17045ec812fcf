format: 1
device: a100-sxm-80gb
extends: sm_80
name: NVIDIA A100-SXM4-80GB
link: PCIe 4.0 x16
basis: documented
source: A100 whitepaper; winston-zhang-orz/gpu-specs; stas00/ml-engineering

sms: 108
clock: 1410 MHz
peaks:
  fp64: 9.7 TFLOP/s
  fp32: 19.5 TFLOP/s
  fp16: 78 TFLOP/s
  tensor_fp64: 19.5 TFLOP/s
  tensor_tf32: 156 TFLOP/s
  tensor_fp16: 312 TFLOP/s
  tensor_fp16_acc16: 312 TFLOP/s
  tensor_bf16: 312 TFLOP/s
  tensor_int8: 624 TOP/s
l1:
  latency: {value: 39 cycles, basis: measured, source: markdewing/AI_kernels}
l2:
  size: 40 MiB
  latency: {value: 210 cycles, basis: measured, source: markdewing/AI_kernels}
dram:
  size: 80 GiB
  bandwidth: 2039 GB/s
  read_bandwidth: {value: 1776 GB/s, basis: measured, source: RRZE-HPC/gpu-benches}
  copy_bandwidth: {value: 1794 GB/s, basis: measured, source: triad of RRZE-HPC/gpu-benches}
  latency: {value: 550 cycles, basis: measured, source: markdewing/AI_kernels}
host_link:
  bandwidth: 31.5 GB/s
