# Which allreduce algorithm is fastest, over ranks and size.
# Try: collsim run crossovers.yaml --plot crossovers.svg
name: Allreduce
steps:
  - collective: allreduce
    datatype: float64
sweep:
  ranks: [16, 64, 256]
  size: 16..4MiB x4
  algorithm: all
data: none
