name: ib-hdr100
description: InfiniBand HDR100, 100 Gb/s
source: Measured with Open MPI 3.1.6 and UCX, github.com/stackhpc/hpc-tests. The switches, and the times from 128 B to 1 KiB and at 16 and 256 KiB, are estimates from ib-edr.
network:
  curve: {8: 0.97us, 128: 1.17us, 256: 1.62us, 1KiB: 1.95us, 4KiB: 3.03us, 16KiB: 5.9us, 64KiB: 11.29us, 256KiB: 26us, 1MiB: 91.7us, 4MiB: 347us}
  send_overhead: 130ns
  message_rate: 100M/s
  nodes_per_switch: 40
