format: 1
device: p100-pcie
extends: sm_60
name: Tesla P100-PCIE-16GB
link: PCIe 3.0 x16
notes:
  - The clock is the device's maximum; the datasheet's peaks imply about 1300 MHz.
  - The link to the host is assumed.
basis: documented
source: published device query; P100 datasheet; ProjectPhysX/FluidX3D

sms: 56
clock: 1329 MHz
peaks:
  fp64: 4.7 TFLOP/s
  fp32: 9.3 TFLOP/s
  fp16: 18.7 TFLOP/s
l2:
  size: 4 MiB
dram:
  size: 16 GiB
  bandwidth: 732 GB/s
host_link:
  bandwidth: {value: 15.8 GB/s, basis: assumed, source: an estimate}
