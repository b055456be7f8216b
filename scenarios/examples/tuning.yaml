# What should I set in Open MPI? `collsim tune tuning.yaml -o my.rules` tries every
# algorithm and segment size at each point, and writes a rules file for mpirun.
# Give it the rank counts and the placement of your jobs: the rules fit no other.
name: Tuning for two nodes
ranks: 64
ranks_per_node: 32
steps:
  - collective: bcast
  - collective: reduce
    datatype: float64
  - collective: allreduce
    datatype: float64
sweep:
  size: 8..1MiB
