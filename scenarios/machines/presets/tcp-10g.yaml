name: tcp-10g
description: TCP on 10 Gb/s Ethernet (estimate)
source: An estimate. Short messages and the 1.18 GB/s stream were measured with Intel MPI on 10 Gb/s flows, github.com/JiaweiZhuang/aws-mpi-benchmark; long ones follow that rate.
network:
  curve: {8: 34.6us, 4KiB: 46.7us, 64KiB: 100us, 1MiB: 933us, 4MiB: 3599us}
  transport: tcp
  send_overhead: 5us
  receive_overhead: 5us
  copy_rate: 3GB/s
  message_rate: 1.5M/s
  header: 120
  nodes_per_switch: 32
  hop_latency: 1us
shared_memory: {transport: vader}
