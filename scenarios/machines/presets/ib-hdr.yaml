name: ib-hdr
description: InfiniBand HDR, 200 Gb/s
source: Measured with HPC-X in Azure HBv3 virtual machines, from public notes on the OSU benchmarks. The switches are an estimate.
network:
  curve: {8: 1.71us, 4KiB: 3.63us, 64KiB: 9.19us, 1MiB: 50.1us, 4MiB: 178us}
  send_overhead: 260ns
  nodes_per_switch: 20
