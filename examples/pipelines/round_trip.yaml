# A solver that takes its state to the host and back in every iteration.
format: 1
pipeline: round_trip
params: {n: 262144}
steps:
  - repeat: 50
    steps:
      - {kernel: scale.yaml, params: {n: n}}
      - {name: download, copy: to_host, bytes: 4 * n, memory: pageable}
      - {name: check, host: 40 us}
      - {name: upload, copy: to_device, bytes: 4 * n, memory: pageable}
