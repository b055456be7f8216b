# Two broadcasts written as scripts, beside the one that Open MPI would choose.
# Edit binomial.star or blackboard.star, and run this again.
name: Algorithms of your own
ranks: 16
steps:
  - collective: bcast
sweep:
  size: [64, 256KiB]
  script: [binomial.star, blackboard.star, default]
