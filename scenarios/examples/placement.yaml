# The same ring on the same two nodes: does it matter which rank is on which?
#
#   collsim run placement.yaml --html placement.html
#
# Look for:
# - The messages and bytes are the same, but not the time.
# - The pictures group ranks by node. With map_by core, 2 of the ring's 8 links
#   are dashed: they cross the network. With map_by node all 8 do, and the 4 ranks
#   of a node queue for its one network card.
# - Press 3 for the traffic between the nodes, and 6 for what the critical path
#   spends its time on.
# - Add --set ranks_per_node=1. With a node for each rank, the mapping is moot.
name: "Lesson 7: placement"
ranks: 8
ranks_per_node: 4
steps:
  - collective: allgather
    size: 256KiB
    algorithm: ring
sweep:
  map_by: [core, node]    # fill one node first; deal the ranks out in turn
