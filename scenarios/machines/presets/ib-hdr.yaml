name: ib-hdr
description: InfiniBand HDR, 200 Gb/s
source: Measured on bare metal with Open MPI 5.0.5 on ORFEO, by Isac Pasianotto and Stefano Cozzini, less the 0.37 us by which those hosts are slower than ib-hdr100's. The message rate and the switches are estimates.
network:
  curve: {8: 0.97us, 128: 1.15us, 256: 1.55us, 1KiB: 1.78us, 4KiB: 2.19us, 16KiB: 3.64us, 64KiB: 7.67us, 256KiB: 15.04us, 1MiB: 46.85us, 4MiB: 173.9us}
  send_overhead: 130ns
  message_rate: 120M/s
  nodes_per_switch: 20
