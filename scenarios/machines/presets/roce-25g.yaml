name: roce-25g
description: RoCE on 25 Gb/s Ethernet
source: Measured with Open MPI 4.0.3, github.com/stackhpc/hpc-tests. The switches are an estimate.
network:
  curve: {8: 1.38us, 4KiB: 5.66us, 64KiB: 26.95us, 1MiB: 350us, 4MiB: 1377us}
  send_overhead: 190ns
  nodes_per_switch: 32
  hop_latency: 400ns
