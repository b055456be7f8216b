# Which allreduce is fastest depends on the size: few rounds win for short
# vectors, and few bytes for long ones. Open MPI's default comes first at each size.
name: Every allreduce algorithm, short and long
ranks: 16
ranks_per_node: 1        # every message crosses the network
machine: ib-hdr
steps:
  - collective: allreduce
    datatype: float64
sweep:                   # the cross product; the first key varies slowest
  size: [8, 4KiB, 1MiB]  # or a range that doubles: 8..1MiB
  algorithm: all
