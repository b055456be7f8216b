name: genoa
description: Two EPYC sockets of 96 cores, eight to an L3 cache (Genoa; estimate)
source: An estimate, from the epyc preset and STREAM's 750 GB/s for a node in Azure's HBv4 documentation.
preset: epyc
node: {l3_per_numa: 3, cores_per_l3: 8}
memory:
  bandwidth: 100GB/s
  uncached_rate: 10GB/s
  dram_bandwidth: 185GB/s
