# Several of Open MPI's components can do a broadcast. Which one does?
#
#   collsim run priorities.yaml
#   collsim explain priorities.yaml
#
# Look for:
# - Each component bids a priority, and for each collective the highest bid that
#   offers it wins. tuned bids 30 and basic 10; at its default of 0, sm declines.
# - At 100, sm wins the broadcast. It has no allgather, so that stays with tuned.
# - Add --mca coll_demo_priority 50. demo only passes a call on to the component
#   below it, so the algorithm and the time stay the same. Where sm bids 100, demo
#   does not even see the broadcast.
# - Add --mca coll ^tuned to leave tuned out. Who is left?
name: "Lesson 5: priorities"
ranks: 8
steps:
  - collective: bcast
    size: 4KiB
  - collective: allgather
    size: 4KiB
sweep:
  mca.coll_sm_priority: [0, 100]
