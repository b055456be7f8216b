name: slingshot-10
description: HPE Slingshot 10, 100 Gb/s, as a dragonfly
source: Measured with Cray MPICH, not Open MPI, on ARCHER2, github.com/hpc-uk/archer-benchmarks. Its NICs are those of roce-100g. The dragonfly is an estimate.
network:
  curve: {8: 2.61us, 64KiB: 13.65us, 4MiB: 368us}
  send_overhead: 160ns
  message_rate: 100M/s
  header: 90
  topology: dragonfly
  nodes_per_switch: 16
  switches_per_group: 8
  hop_latency: 350ns
  group_oversubscription: 2
