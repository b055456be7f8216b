# What limits a short allreduce and a long all-to-all: the critical path of each,
# and what better latency or bandwidth would gain.
name: What limits it
ranks: 128
bottleneck: true
steps:
  - collective: allreduce
    size: 8
    datatype: float64
  - collective: alltoall
    size: 32KiB
data: none
