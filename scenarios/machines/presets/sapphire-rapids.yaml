name: sapphire-rapids
description: Two Xeon sockets of 56 cores (Sapphire Rapids; estimate)
source: An estimate, from xeon-icelake, with the Xeon 8480's 105 MiB of L3 cache and its memory's peak of 307 GB/s.
preset: xeon-icelake
node: {cores_per_l3: 56}
levels:
  l3: {latency: 250ns}
  node: {latency: 470ns}
memory:
  bandwidth: 120GB/s
  cache_per_core: 1920KiB
  dram_bandwidth: 110GB/s
