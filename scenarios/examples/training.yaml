# Weak scaling of data-parallel training: each rank works on a batch of its own,
# and then all sum their gradients. Communication does not overlap computation.
# Try: collsim run training.yaml --plot training.svg
name: Data-parallel training
ranks_per_node: 4
iterations: 3
steps:
  - compute: 250ms               # forward and backward pass
  - collective: allreduce        # the gradients of 25 million weights
    size: 100MB
    datatype: float32
    in_place: true
  - compute: 10ms                # the optimiser's step
sweep:
  machine.bandwidth: [25Gb/s, 100Gb/s]
  ranks: 4..256 x4
baseline: machine.bandwidth
data: none
