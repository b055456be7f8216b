name: ib-ndr200
description: InfiniBand NDR200, 200 Gb/s (estimate)
source: An estimate. It is ib-hdr with half the message rate that NVIDIA states for ConnectX-7, as MPI reaches on earlier cards.
preset: ib-hdr
network:
  message_rate: 160M/s
  nodes_per_switch: 64
