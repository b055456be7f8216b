# How an allreduce scales, and what a network four times as fast would gain.
# Try: collsim run scaling.yaml --plot scaling.svg
name: Allreduce on two networks
ranks_per_node: 8
steps:
  - collective: allreduce
    size: 1MiB
    datatype: float64
sweep:
  machine.bandwidth: [100Gb/s, 400Gb/s]
  ranks: 4..512
baseline: machine.bandwidth   # compare each point with the first bandwidth
data: none                    # the same times, without moving real bytes
