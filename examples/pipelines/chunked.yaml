# The work of serial.yaml in chunks, with a stream for each stage.
# Try: --set chunks=2
format: 1
pipeline: chunked
params: {n: 33554432, chunks: 8}
steps:
  - repeat: chunks
    steps:
      - {name: upload, copy: to_device, bytes: 4 * n / chunks, memory: pinned, stream: 1}
      - {name: work, kernel: scale.yaml, params: {n: n / chunks, times: 2000}, stream: 2, after: upload}
      - {name: download, copy: to_host, bytes: 4 * n / chunks, memory: pinned, stream: 3, after: work}
