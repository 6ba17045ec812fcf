format: 1
pipeline: layers
captured:
  command: "./layers"
  gpu: NVIDIA H200
  device: h200-sxm
  status: 0
  time: 0.257 s
allocations:
  m0: 159383552
  m1: 8320
  m2: 8192
steps:
  - {memset: 159383552, to: m0, measured: 36.960 us}
  - {memset: 8320, to: m1, measured: 0.864 us}
  - {copy: to_device, bytes: 8192, to: m2, measured: 1.120 us}
  - repeat: 50
    steps:
      - {kernel: embed.yaml, at: {b0: m2, b1: m0+16777216, b2: m0}, measured: 3.808 us}
      - {kernel: add_scaled.yaml, at: {b0: m0, b1: m0+12582912, b2: m0+4194304}, measured: 3.744 us}
      - {kernel: closed.yaml, at: {b0: m0+4194304, b1: m0+8388608}, measured: 2.048 us}
      - {kernel: add_scaled.yaml, at: {b0: m0+8388608, b1: m0+4194304, b2: m0}, measured: 2.176 us}
      - {kernel: transpose.yaml, at: {b0: m0, b1: m0+12582912}, measured: 18.624 us}
      - {kernel: sum_rows.yaml, at: {b0: m0+12582912, b1: m1}, measured: 2.623 us}
      - {kernel: count_step.yaml, at: {b0: m1+8192}, measured: 1.056 us}
      - {kernel: add_scaled_2.yaml, at: {b0: m0+25165824, b1: m0+92274688}, measured: 47.232 us}
  - {copy: to_host, bytes: 4, from: m1+8192, measured: 3.071 us}
