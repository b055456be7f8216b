# What happens when we upgrade from Open MPI 4.1 to 5.0?
#
#   collsim run upgrade.yaml
#
# Look for:
# - Under 5.0, han takes allreduce and bcast from tuned. It works within each
#   node, and sends fewer messages between the nodes.
# - alltoall stays with tuned, and sends the same messages.
# - Add --set map_by=core to give both the same placement. By default, 4.1 maps
#   by numa and 5.0 by core.
# - Add --mca coll_han_priority 0 to see 5.0 without han.
name: Upgrading Open MPI
nodes: 4
ranks_per_node: 32
data: none
steps: [{}]
baseline: {library: openmpi-4.1.4}
sweep:
  collective: [allreduce, bcast, alltoall]
  size: [8, 8KiB, 512KiB]
  library: [openmpi-4.1.4, openmpi-5.0]
