name: xeon
description: Two Xeon sockets of 12 cores (Skylake)
source: Measured with Open MPI and UCX on ORFEO, github.com/MatteoScorcia/High-Performance-Computing-Assignments. 128 and 512 KiB are estimates.
node: {sockets: 2, numa_per_socket: 1, l3_per_numa: 1, cores_per_l3: 12}
levels:
  l3:
    curve: {8: 0.19us, 4KiB: 1.13us, 64KiB: 8.69us, 128KiB: 15.5us, 512KiB: 27.5us, 1MiB: 53.2us}
  node:
    curve: {8: 0.4us, 4KiB: 3us, 64KiB: 24.7us, 128KiB: 46us, 512KiB: 26.5us, 1MiB: 50.5us}
memory:
  cache_per_core: 1642KiB
  dram_bandwidth: 45GB/s # the peak is 128 GB/s, and a copy both reads and writes
