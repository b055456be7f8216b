# 64 ranks on 4 nodes. Open MPI's binomial tree does not know where the ranks are.
ranks: 64
ranks_per_node: 16
steps:
  - collective: bcast
    size: 1MiB
    root: 21
sweep:
  library: [openmpi-4.1.4, mine]
  algorithm: [binomial, two_level, default]
