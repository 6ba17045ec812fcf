format: 1
device: sm_121
family: Blackwell (GB10)
compute_capability: "12.1"
integrated: {value: true, basis: documented, source: it shares the memory of its host}

limits:
  basis: documented
  source: CCCL's arch_traits.h; cuda_occupancy.h 13.0; ptxas 13.0; CUDA Programming Guide 13
  threads: 1536
  blocks: 24
  barriers: 24
  registers: 65536
  registers_per_block: 65536
  registers_per_thread: 255
  register_unit: 256
  sub_partitions: 4
  smem: 100 KiB
  smem_per_block: 48 KiB
  smem_per_block_opt_in: 99 KiB
  smem_reserved: 1 KiB
  smem_unit: 128 B
  carveouts: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB]
  l1_plus_smem: 128 KiB

pipes:
  basis: documented
  source: CUDA Programming Guide 13; CUDA Best Practices Guide 13
  fp32.rate: 128
  fp64.rate: 2
  fp16.rate: 128
  imad.rate: 64
  sfu.rate: 16
  fp64.latency: {value: 48 cycles, basis: assumed, source: an estimate for a narrow FP64 unit}

mma:
  basis: documented
  source: the disassembly of every form
  m8n8k4: false
  fp64: {value: false, basis: assumed, source: no FP64 tensor peak is published}
  fp8: true
  int4: false
  b1: false
  b1_xor: false
  integer_rows: 16

peaks:
  source: FLOP per SM per cycle of an RTX PRO 6000
  tensor_tf32: {ratio: 512}
  tensor_fp16: {ratio: 1024}
  tensor_fp16_acc16: {ratio: 1024}
  tensor_bf16: {ratio: 1024}
  tensor_fp8: {ratio: 2048}
  tensor_int8: {ratio: 2048}
  tensor_fp4: {ratio: 4096}
  tensor_fp8_acc16: {ratio: 2, source: the same bits in each cycle}

l1.latency: {value: 44 cycles, source: measured on an RTX 5090 by markdewing/AI_kernels}
l2:
  size: {value: 24 MiB, source: as on a GB10}
  latency: {value: 360 cycles, source: measured on an RTX 5090 by markdewing/AI_kernels}
dram:
  latency: {value: 936 cycles, source: measured on an RTX 5090 by markdewing/AI_kernels}

cluster:
  blocks: {value: 8, basis: documented, source: CUDA Programming Guide}
  blocks_opt_in: {value: 8, source: only the portable sizes are taken to run}
  gpcs: {value: [12, 12, 12, 12], source: an estimate for a GB10}
