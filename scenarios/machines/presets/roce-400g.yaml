name: roce-400g
description: RoCE on 400 Gb/s Ethernet (estimate)
source: An estimate. It is roce-100g with four times the bandwidth, and the NIC of ib-ndr.
preset: roce-100g
bandwidth: 46GB/s
network:
  message_rate: 160M/s
