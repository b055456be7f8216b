# Data-parallel training that sums the gradients of each layer while it computes
# those of the next. Open MPI moves a call on only inside MPI calls, so here the
# non-blocking calls gain little until progress is in the background.
# Try: collsim run overlap.yaml --set ranks=64
name: Overlapping communication and computation
ranks: 16
ranks_per_node: 1
machine: tcp-10g
steps:
  - compute: 40ms                # the backward pass of the last layer
  - {collective: allreduce, size: 16MiB, datatype: float32}
  - compute: 40ms                # and that of the first
  - {collective: allreduce, size: 4MiB, datatype: float32}
  - wait: all
  - compute: 5ms                 # the optimiser's step
sweep:
  progress: [calls, background]
  nonblocking: [false, true]
data: none
