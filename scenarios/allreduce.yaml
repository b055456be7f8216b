# The same allreduce through shared memory (sm), through basic's reduce and
# broadcast, and as a stock Open MPI would run it.
name: Allreduce on one node
ranks: 8
steps:
  - collective: allreduce
    size: 64KiB
    datatype: float64
    component: sm        # serve this step with that component
  - collective: allreduce
    size: 64KiB
    datatype: float64
    component: basic
  - collective: allreduce
    size: 64KiB
    datatype: float64    # no component: the highest priority wins
