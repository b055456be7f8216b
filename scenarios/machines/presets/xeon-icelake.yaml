name: xeon-icelake
description: Two Xeon sockets of 32 cores (Ice Lake; estimate)
source: An estimate, from cache-line latencies in github.com/nviennot/core-to-core-latency and memory rates in github.com/hpcleuven/VscDocumentation.
node: {sockets: 2, numa_per_socket: 1, l3_per_numa: 1, cores_per_l3: 32}
levels:
  l3: {latency: 210ns, eager_bandwidth: 9.5GB/s}
  node: {latency: 400ns, eager_bandwidth: 3.8GB/s}
memory:
  bandwidth: 73GB/s
  cache_per_core: 1536KiB
  dram_bandwidth: 73GB/s
