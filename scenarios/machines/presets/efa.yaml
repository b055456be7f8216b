name: efa
description: AWS Elastic Fabric Adapter, 100 Gb/s
source: Open MPI on c5n.18xlarge, the reference values of github.com/aws/aws-parallelcluster. Overheads, from github.com/JiaweiZhuang/aws-mpi-benchmark, are an estimate.
network:
  curve: {8: 19us, 4KiB: 23us, 64KiB: 41us, 1MiB: 399us, 4MiB: 1481us}
  send_overhead: 1.6us
  receive_overhead: 1us
  nic_capacity: 3 # a stream of messages reaches three times a ping-pong's rate
  topology: switch
