# Four ranks add up 100000000, 1, -100000000 and 1, which makes 2. Why do two
# correct algorithms give other answers, and not even the same one?
#
#   collsim run floats.yaml --detail --html floats.html
#
# Look for:
# - float32 has 24 bits, so 100000000 + 1 is 100000000 again. What is lost depends
#   on the order of the additions, and each algorithm has its own.
# - Press 5 for the buffers, and → to step. Each block shows its value under the
#   order in which the ranks' numbers were added.
# - The check says ok for both: it allows the rounding that any order may cause.
# - Add --set datatype=float64, and both give 2. Open MPI picks the algorithm from
#   the size and the number of ranks, so a sum can change when a job grows.
name: "Lesson 6: why float sums differ"
ranks: 4
machine:
  model: hockney
  latency: 1us
  bandwidth: 10GB/s
steps:
  - collective: allreduce
    datatype: float32
    input: [100000000, 1, -100000000, 1]    # a number for each rank
sweep:
  algorithm: [recursive_doubling, basic_linear]
