name: omni-path
description: Omni-Path, 100 Gb/s
source: Measured with Open MPI 4.0.5, github.com/SJTU-HPC/docs.hpc.sjtu.edu.cn, whose page does not name the network. The message rate, the limits and the switches are estimates.
network:
  curve: {8: 1.24us, 1KiB: 1.79us, 4KiB: 2.71us, 16KiB: 9.11us, 64KiB: 23.43us, 256KiB: 44.96us, 1MiB: 109.06us, 4MiB: 393.98us}
  transport: libfabric
  rendezvous_from: 64000
  blocking_rendezvous_from: 64000
  send_overhead: 500ns
  receive_overhead: 200ns
  nic_capacity: 1.1 # a stream reaches 12.2 GB/s
  message_rate: 50M/s
  nodes_per_switch: 24
shared_memory: {transport: vader}
