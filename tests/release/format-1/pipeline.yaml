format: 1
pipeline: every_step
params: {rounds: 10}
launch: stream
steps:
  - {name: upload, copy: to_device, bytes: 256 MiB, memory: pinned, stream: 1}
  - {kernel: sketch.yaml, params: {threads: 128}, repeat: 100, after: upload}
  - {flops: 14e9, bytes: 14 GB, pipe: tensor-fp16}
  - repeat: rounds
    steps:
      - {gpu: 25 us}
      - {copy: to_host, bytes: 4 KiB, memory: pageable}
      - {host: 40 us}
  - {synchronize: all}
