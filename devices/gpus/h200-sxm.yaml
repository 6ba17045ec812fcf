format: 1
device: h200-sxm
extends: sm_90
name: NVIDIA H200
link: PCIe 5.0 x16
notes:
  - Tensor peaks other than FP64 are quoted at 1830 MHz, not at the boost clock.
  - The device reports 60 MiB of L2; some tables say 50.
  - CUDA sees 143771 MiB.
basis: documented
source: >-
  NVIDIA's Hopper announcement; published device query; stas00/ml-engineering; lamonoai/gpumap;
  openxla/xla

sms: 132
clock: 1980 MHz
peaks:
  fp64: 34 TFLOP/s
  fp32: 67 TFLOP/s
  fp16: 134 TFLOP/s
  tensor_fp64: 67 TFLOP/s
  tensor_tf32: 494.5 TFLOP/s
  tensor_fp16: 989 TFLOP/s
  tensor_fp16_acc16: 989 TFLOP/s
  tensor_bf16: 989 TFLOP/s
  tensor_fp8: 1979 TFLOP/s
  tensor_int8: 1979 TOP/s
l2.size: 60 MiB
dram.size: 141 GiB
dram.bandwidth: 4800 GB/s
host_link.bandwidth: 63 GB/s

sustained_clock: {value: 1980 MHz, basis: measured, source: gpumodel calibrate}
tensor_clock: {value: 1788 MHz, basis: measured, source: gpumodel calibrate}
pipes:
  basis: measured
  source: gpumodel calibrate
  fp32.rate: 128
  fp32.latency: 4 cycles
  fp64.rate: 64
  fp64.latency: 8 cycles
  fp16.latency: 8 cycles
  alu.rate: 64
  alu.latency: 4 cycles
  imad.rate: 64
  imad.latency: 4 cycles
  sfu.rate: 16
  sfu.latency: 17 cycles
  convert.rate: 16
  convert.latency: 17 cycles
  shuffle.rate: 32
  shuffle.latency: 26 cycles
  branch_cycles: 12 cycles
  barrier_cycles: 21 cycles
  mma_share: 0.72
  mma_latency: 24 cycles
shared:
  basis: measured
  source: gpumodel calibrate
  latency: 23 cycles
  bandwidth: 128
  atomic_cycles: 1 cycles
l1:
  basis: measured
  source: gpumodel calibrate
  latency: 33 cycles
  bandwidth: 127
  line_cycles: 0.25 cycles
  constant_latency: 28 cycles
l2:
  basis: measured
  source: gpumodel calibrate
  latency: 282 cycles
  sm_read_bandwidth: 121
  sm_write_bandwidth: 32
  line_cycles: 1.58 cycles
  partial_write_cycles: 3.43 cycles
  write_line_cycles: 3.07 cycles
  read_bandwidth: 9034 GB/s
  write_bandwidth: 4841 GB/s
  effective_size: 41.25 MiB
  half_miss_size: 44.125 MiB
  write_back_size: 25.5 MiB
  atomic_cycles: 1.45 cycles
  atomic_span: 512 B
  atomic_sector_cycles: 2.52 cycles
dram:
  basis: measured
  source: gpumodel calibrate
  read_bandwidth: 4650 GB/s
  read_queue_cycles: 61.6 cycles
  ordered_read_queue_cycles: 187 cycles
  copy_bandwidth: 4306 GB/s
  copy_queue_cycles: 205 cycles
  ordered_copy_queue_cycles: 663 cycles
  write_bandwidth: 4697 GB/s
  latency: 671 cycles
  latency_spread: 206 cycles
  access_bytes: 64 B
  scattered_bandwidth: 2465 GB/s
launch:
  basis: measured
  source: gpumodel calibrate
  stream: 4.71 us
  graph: 536 ns
  synchronized: 10.5 us
  block_interval: 600 ps
  warp_cycles: 5.54 cycles
  turnaround_cycles: 423 cycles
  instruction_fetch_cycles: 0.321 cycles
  empty_kernel: 1.66 us
  cold_cycles: 285 cycles
host_link:
  basis: measured
  source: gpumodel calibrate
  copy_engines: {value: 3, basis: documented, source: the driver}
  pinned_to_device.bandwidth: 44.85 GB/s
  pinned_to_device.latency: 8.73 us
  pinned_to_host.bandwidth: 49.67 GB/s
  pinned_to_host.latency: 8.23 us
  pageable_to_device.bandwidth: 4.192 GB/s
  pageable_to_device.small_ratio: 2.28
  pageable_to_device.latency: 9 us
  pageable_to_host.bandwidth: 7.995 GB/s
  pageable_to_host.small_ratio: 0.765
  pageable_to_host.latency: 10.2 us
