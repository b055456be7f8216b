# 4 nodes have 4 ranks each, and one network card. Should an allreduce treat all
# 16 ranks alike, or work within the nodes first?
#
#   collsim run levels.yaml --html levels.html
#
# Look for:
# - Recursive doubling is flat. In its last 2 rounds, every rank sends the whole
#   vector over the network, so 4 ranks queue for each card.
# - han works in two levels. It has more rounds, but only one leader on each node
#   uses the network (purple), and it ends in half the time.
# - Add --set size=8. Short messages hardly queue, and the gain is almost gone.
# - Add --set algorithm=[rabenseifner,simple]. This flat algorithm wins, as its
#   long messages happen to stay inside the nodes. Now add --set map_by=node too:
#   it loses that luck, and han's time does not change.
name: "Lesson 8: flat or in two levels"
library: openmpi-5.0
machine: tcp-10g
nodes: 4
ranks_per_node: 4
steps:
  - collective: allreduce
    size: 64KiB
sweep:
  algorithm: [recursive_doubling, simple]    # tuned's; han's
