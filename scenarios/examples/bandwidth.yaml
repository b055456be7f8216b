# Recursive doubling needs 3 rounds for 8 ranks, and the ring needs 14. How can
# the ring be faster?
#
#   collsim run bandwidth.yaml --html bandwidth.html
#
# Look for:
# - A round costs α + nβ for n bytes. Recursive doubling sends the whole vector in
#   each round, and the ring an eighth of it: compare their bytes.
# - Press 5 for the buffers, and → to step. The ring finishes one block on each
#   rank in 7 rounds, and hands the blocks round in 7 more.
# - Add --set size=256. Now only α counts, and recursive doubling wins.
# - Add --set size=256..1MiB for the curves. Can you tell from the two formulas
#   where they cross?
name: "Lesson 2: latency against bandwidth"
ranks: 8
map_by: core    # so that the pictures list the ranks in order
machine:
  model: hockney       # the textbook's machine
  latency: 1us         # α
  bandwidth: 10GB/s    # 1/β
steps:
  - collective: allreduce
    size: 256KiB
    datatype: float64
sweep:
  algorithm: [recursive_doubling, ring]
