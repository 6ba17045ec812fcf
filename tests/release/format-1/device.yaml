format: 1
device: half-an-h100
extends: h100-sxm
name: Half an H100
family: Hopper
link: PCIe 5.0 x16
notes: [A sample of each way to write a figure.]
sms: 66
clock: 1.5 GHz
l2.size: 25MiB
peaks: {basis: assumed, source: a guess, tensor_fp16: {ratio: 4096}}
dram:
  bandwidth: {value: 1500 GB/s, basis: measured, source: our own copy test}
  read_bandwidth: 92%
