name: ib-edr
description: InfiniBand EDR, 100 Gb/s
source: Measured with Open MPI 4.0.3 and UCX, github.com/stackhpc/hpc-tests. The switches are an estimate.
network:
  curve: {8: 1.02us, 128: 1.22us, 256: 1.69us, 1KiB: 2.04us, 4KiB: 3.17us, 16KiB: 6.09us, 64KiB: 11.25us, 256KiB: 26us, 1MiB: 91.9us, 4MiB: 351us}
  send_overhead: 130ns
  message_rate: 100M/s
  nodes_per_switch: 18
