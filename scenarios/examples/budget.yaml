# The most ranks for which an allreduce stays within a budget.
# Try: collsim plan budget.yaml
name: Allreduce within a budget
steps:
  - collective: allreduce
    size: 2KiB
    datatype: float64
sweep:
  ranks: 32..512 step 32
plan:
  most: ranks
  latency: 30us
