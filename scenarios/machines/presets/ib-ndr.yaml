name: ib-ndr
description: InfiniBand NDR, 400 Gb/s (estimate)
source: An estimate. Vendors state 46 to 48 GB/s (Azure's HBv4 documentation); the rest is ib-ndr200's.
preset: ib-ndr200
bandwidth: 47GB/s
network:
  nodes_per_switch: 32
