name: epyc
description: Two EPYC sockets of 64 cores, four NUMA domains each (Rome)
source: Ping-pongs measured with Open MPI and UCX on ORFEO by Marco Tallone, github.com/marcotallone/hpc-exam. The memory's rate is an estimate.
node: {sockets: 2, numa_per_socket: 4, l3_per_numa: 4, cores_per_l3: 4}
levels:
  l3:
    curve: {8: 0.15us, 64: 0.15us, 512: 0.27us, 4KiB: 0.41us, 64KiB: 3.1us, 128KiB: 5.7us, 256KiB: 22us, 1MiB: 86us}
  numa:
    curve: {8: 0.34us, 64: 0.44us, 512: 0.72us, 4KiB: 1.5us, 16KiB: 4.1us, 64KiB: 12us, 128KiB: 22us, 256KiB: 30us, 1MiB: 122us}
  socket:
    curve: {8: 0.41us, 64: 0.53us, 512: 0.87us, 4KiB: 1.8us, 16KiB: 4.5us, 64KiB: 14.6us, 128KiB: 26us, 256KiB: 33us, 1MiB: 136us}
  node:
    curve: {8: 0.66us, 64: 0.88us, 512: 1.4us, 4KiB: 2.8us, 16KiB: 6.7us, 64KiB: 20us, 128KiB: 38us, 256KiB: 35us, 1MiB: 140us}
memory:
  cache_per_core: 4MiB
  dram_bandwidth: 80GB/s # the peak is 205 GB/s, and a copy both reads and writes
