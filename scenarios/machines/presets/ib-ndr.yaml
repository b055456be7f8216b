name: ib-ndr
description: InfiniBand NDR, 400 Gb/s (estimate)
source: An estimate. Vendors state under 2 us and 46 to 48 GB/s (Azure's HBv4 documentation); the rest is ib-hdr's.
preset: ib-hdr
latency: 1.6us
bandwidth: 47GB/s
network:
  nodes_per_switch: 32
