name: epyc-milan
description: Two EPYC sockets of 64 cores, eight to an L3 cache (Milan; estimate)
source: An estimate, from the epyc preset and cache-line latencies in github.com/nviennot/core-to-core-latency.
preset: epyc
node: {l3_per_numa: 2, cores_per_l3: 8}
