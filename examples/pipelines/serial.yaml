# Upload, work and download, one after another. chunked.yaml overlaps them.
format: 1
pipeline: serial
params: {n: 33554432}
steps:
  - {name: upload, copy: to_device, bytes: 4 * n, memory: pinned}
  - {kernel: scale.yaml, params: {n: n, times: 2000}}
  - {name: download, copy: to_host, bytes: 4 * n, memory: pinned}
