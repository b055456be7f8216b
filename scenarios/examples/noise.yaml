# What noise costs as ranks grow: an allreduce makes all wait for the slowest.
name: Noise and stragglers
iterations: 1
steps:
  - compute: 200us
  - collective: allreduce
    count: 1
    datatype: float64
noise:
  seed: 1
  jitter: 2%                           # of each compute time
  os: {period: 10ms, duration: 50us}   # a daemon on every core
  # late: 5us                          # ranks enter each collective late
  # slow_node: {node: 0, factor: 1.2}
sweep:
  ranks: [4, 32, 256]
