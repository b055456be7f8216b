name: roce-25g
description: RoCE on 25 Gb/s Ethernet
source: Measured with Open MPI 4.0.3, github.com/stackhpc/hpc-tests. The wire limits its short messages; the NIC's own rate and the switches are estimates.
network:
  curve: {8: 1.38us, 4KiB: 5.66us, 64KiB: 26.95us, 1MiB: 350us, 4MiB: 1377us}
  send_overhead: 160ns
  message_rate: 60M/s
  header: 90
  nodes_per_switch: 32
  hop_latency: 400ns
