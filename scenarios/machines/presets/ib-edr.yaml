name: ib-edr
description: InfiniBand EDR, 100 Gb/s
source: Measured with Open MPI 4.0.3 and UCX, github.com/stackhpc/hpc-tests. The switches are an estimate.
network:
  curve: {8: 1.02us, 4KiB: 3.17us, 64KiB: 11.25us, 1MiB: 91.9us, 4MiB: 351us}
  send_overhead: 130ns
  nodes_per_switch: 18
