# What every architecture starts from. It is not a device that can be named.
format: 1
device: defaults
basis: assumed
source: an estimate for recent GPUs

sustained_clock: {value: 100%, source: the boost clock is taken to hold}
tensor_clock: {value: 100%, source: the boost clock is taken to hold}
access_rules_measured: {value: false, source: the rules were measured on sm_90}

limits:
  basis: documented
  source: CUDA Programming Guide
  threads_per_block: 1024
  block: [1024, 1024, 64]
  grid: [2147483647, 65535, 65535]
  launch_sub_partitions: {value: 100%, source: cuda_occupancy.h 13.0}

pipes:
  fp32: {latency: 4 cycles}
  fp64: {latency: 8 cycles}
  fp16: {latency: 6 cycles}
  alu: {rate: 64, latency: 4 cycles}
  imad: {latency: 4 cycles}
  sfu: {latency: 18 cycles}
  convert: {rate: 16, latency: 18 cycles}
  shuffle: {rate: 32, latency: 24 cycles}
  mma_latency: 33 cycles
  mma_share: 0.95
  branch_cycles: 10 cycles
  barrier_cycles: 20 cycles

peaks:
  source: an FMA is 2 FLOP
  fp64: {ratio: 2}
  fp32: {ratio: 2}
  fp16: {ratio: 2}

shared:
  latency: 23 cycles
  bandwidth: {value: 128, basis: documented, source: 32 banks of 4 bytes; CUDA Programming Guide}
  atomic_cycles: 2 cycles

l1:
  latency: 33 cycles
  bandwidth: 128
  line_cycles: 1 cycle
  constant_latency: 30 cycles

l2:
  size: 4 MiB
  effective_size: 90%
  write_back_size: 40%
  latency: 260 cycles
  read_bandwidth: {ratio: 20}
  write_bandwidth: {ratio: 14}
  sm_read_bandwidth: 64
  sm_write_bandwidth: 32
  line_cycles: 2 cycles
  write_line_cycles: 2 cycles
  partial_write_cycles: 4 cycles
  atomic_cycles: 2 cycles
  atomic_span: 512 B
  atomic_sector_cycles: 4 cycles

dram:
  read_bandwidth: 92%
  write_bandwidth: 90%
  copy_bandwidth: 88%
  access_bytes: 64 B
  scattered_bandwidth: 55%
  latency: 650 cycles
  latency_spread: 100 cycles
  read_queue_cycles: 30 cycles
  copy_queue_cycles: 60 cycles

launch:
  empty_kernel: 2 us
  block_interval: 0.6 ns
  warp_cycles: 2 cycles
  turnaround_cycles: 400 cycles
  stream: {value: 4.4 us, source: &host as on an H100; it depends on the host}
  graph: {value: 0.8 us, source: *host}
  synchronized: {value: 11.5 us, source: *host}

host_link:
  bandwidth: {value: 31.5 GB/s, source: PCIe 4.0 x16}
  copy_engines: 2
  pinned_to_device: {bandwidth: 79%, latency: 9 us}
  pinned_to_host: {bandwidth: 79%, latency: 9 us}
  pageable_to_device: {bandwidth: 7 GB/s, latency: 9 us}
  pageable_to_host: {bandwidth: 9 GB/s, latency: 12 us}
