# A root can send to every rank itself, or let a tree pass the data on in log p
# steps. Is the tree always faster?
#
#   collsim run trees.yaml --html trees.html
#
# Look for:
# - With 8 ranks the linear broadcast wins. The root needs little time for each
#   send, so all of its messages are in flight together and the latency is paid
#   once. The tree pays it on every level.
#   (The textbook's formula is too high here: it lets no two sends overlap.)
# - Add --set ranks=64. Now the root's 63 sends take longer than the tree's levels.
# - Add --set ranks=2..256 for curves that cross. The component basic is linear up
#   to coll_basic_crossover ranks, by default 4. What would you set on this machine?
name: "Lesson 1: linear against logarithmic"
ranks: 8
map_by: core    # so that the pictures list the ranks in order
machine:
  model: loggops
  latency: 2us         # on the wire
  overhead: 300ns      # of the CPU, for each send and each receive
  gap: 300ns
  gap_per_byte: 0.1ns
steps:
  - collective: bcast
    size: 8
    component: basic
sweep:
  mca.coll_basic_crossover: [1000, 1]    # always linear; always a tree
