name: slingshot-11
description: HPE Slingshot 11, 200 Gb/s, as a dragonfly
source: Measured with Open MPI 5 on Olivia, github.com/EESSI/docs. The message rate, the limits and the dragonfly are estimates.
preset: slingshot-10
network:
  curve: {8: 1.65us, 1KiB: 2.31us, 4KiB: 2.61us, 16KiB: 3.24us, 64KiB: 6.6us, 256KiB: 14.69us, 1MiB: 47.32us}
  transport: libfabric
  rendezvous_from: 16385
  blocking_rendezvous_from: 16385
  send_overhead: 650ns
  receive_overhead: 200ns
  duplex: 1.95
  header: 60
shared_memory: {transport: vader}
