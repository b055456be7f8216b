name: laptop
description: One socket of 8 cores with two memory channels, and no UCX (estimate)
source: An estimate. The ping-pong is vader's on ORFEO, github.com/MatteoScorcia/High-Performance-Computing-Assignments; 2 KiB is a guess.
node: {sockets: 1, numa_per_socket: 1, l3_per_numa: 1, cores_per_l3: 8}
levels:
  l3:
    single_copy_from: 4KiB
    curve: {8: 0.28us, 2KiB: 0.9us, 4KiB: 1.82us, 64KiB: 5.71us, 1MiB: 91.8us}
shared_memory: {transport: vader}
memory:
  cache_per_core: 2MiB
  dram_bandwidth: 18GB/s # the peak is 51 GB/s, and a copy both reads and writes
