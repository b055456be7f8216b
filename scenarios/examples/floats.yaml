# Four ranks add up 100000000, -100000000, 1 and 1. Why do two correct algorithms
# give different answers?
#
#   collsim run floats.yaml --detail --html floats.html
#
# Look for:
# - One output is 2, and the other 0. float32 has 24 bits, so -100000000 + 2 is
#   -100000000 again. What is lost depends on the order of the additions.
# - Press 5 for the buffers, and → to step. Each block shows its value, and the
#   order in which the ranks' numbers were added: (0+1)+(2+3) against 0+(1+(2+3)).
# - The check says ok for both: it allows the rounding that any order may cause.
# - Add --set datatype=float64, and both give 2. Open MPI picks the algorithm from
#   the size and the number of ranks, so a sum can change when a job grows.
name: "Lesson 6: why float sums differ"
ranks: 4
map_by: core    # so that the pictures list the ranks in order
machine:
  model: hockney
  latency: 1us
  bandwidth: 10GB/s
steps:
  - collective: allreduce
    datatype: float32
    input: [100000000, -100000000, 1, 1]    # a number for each rank
sweep:
  algorithm: [recursive_doubling, basic_linear]
