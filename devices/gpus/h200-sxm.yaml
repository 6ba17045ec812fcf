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

sustained_clock: {value: 1972 MHz, basis: measured, source: gpumodel calibrate}
tensor_clock: {value: 1791 MHz, basis: measured, source: gpumodel calibrate}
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
  line_cycles: 1 cycles
  constant_latency: 28 cycles
l2:
  basis: measured
  source: gpumodel calibrate
  latency: 282 cycles
  sm_read_bandwidth: 122
  sm_write_bandwidth: 32
  line_cycles: 1.57 cycles
  partial_write_cycles: 3.41 cycles
  write_line_cycles: 3.03 cycles
  effective_size: 41.25 MiB
  read_bandwidth: 9211 GB/s
  write_bandwidth: 4847 GB/s
  atomic_cycles: 1.44 cycles
  atomic_span: 512 B
  atomic_sector_cycles: 2.51 cycles
dram:
  basis: measured
  source: gpumodel calibrate
  read_bandwidth: 4660 GB/s
  read_queue_cycles: 61.1 cycles
  copy_bandwidth: 4332 GB/s
  copy_queue_cycles: 189 cycles
  write_bandwidth: 4711 GB/s
  latency: 670 cycles
  latency_spread: 195 cycles
  access_bytes: 64 B
  scattered_bandwidth: 2468 GB/s
launch:
  basis: measured
  source: gpumodel calibrate
  stream: 2.92 us
  graph: 505 ns
  synchronized: 7.85 us
  block_interval: 601 ps
  warp_cycles: 5.5 cycles
  turnaround_cycles: 429 cycles
  empty_kernel: 1.59 us
host_link:
  basis: measured
  source: gpumodel calibrate
  copy_engines: {value: 3, basis: documented, source: the driver}
  pinned_to_device.bandwidth: 55.43 GB/s
  pinned_to_device.latency: 6.65 us
  pinned_to_host.bandwidth: 55.21 GB/s
  pinned_to_host.latency: 6.54 us
  pageable_to_device.bandwidth: 14.94 GB/s
  pageable_to_device.latency: 6.83 us
  pageable_to_host.bandwidth: 14.96 GB/s
  pageable_to_host.latency: 7.62 us
