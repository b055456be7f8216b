name: roce-100g
description: RoCE on 100 Gb/s Ethernet (estimate)
source: An estimate. Up to 64 KiB it was measured without a switch, github.com/jurajliskalc/ai-networking-academy, and 0.4 us is added for one; long messages follow the measured 11.5 GB/s.
preset: roce-25g
network:
  curve: {8: 1.32us, 1KiB: 1.99us, 4KiB: 3.47us, 16KiB: 6.76us, 64KiB: 11.4us, 1MiB: 96.9us, 4MiB: 370.4us}
  message_rate: 100M/s
