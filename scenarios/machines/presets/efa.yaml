name: efa
description: AWS Elastic Fabric Adapter, 100 Gb/s, in virtual machines
source: Open MPI on c5n.18xlarge, the reference values of github.com/aws/aws-parallelcluster; the NIC's rates are derived from its all-to-all. The overheads are an estimate. The pauses are derived from allreduce on hpc6a.48xlarge, github.com/converged-computing/performance-study.
network:
  curve: {8: 18.4us, 1KiB: 19.2us, 4KiB: 22us, 8KiB: 27.2us, 64KiB: 41.9us, 128KiB: 97us, 256KiB: 127us, 1MiB: 424us, 4MiB: 1551us}
  transport: libfabric
  send_overhead: 1.3us
  receive_overhead: 1us
  nic_capacity: 4.1 # many pairs reach 11.4 GB/s, in each direction
  duplex: 2
  message_rate: 2.5M/s
  header: 90
  topology: switch
os: {pause: 2.5ms, interval: 20s}
shared_memory: {transport: vader}
