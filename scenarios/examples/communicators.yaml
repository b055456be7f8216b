# Collectives on parts of the world, between two groups, and among neighbours.
# Add --detail to see each rank's result and messages.
name: Communicators
ranks: 6
communicators:
  halves: {split: [0, 0, 0, 1, 1, 1]}    # a colour for each rank
  sides: {inter: [[0, 1], [2, 3, 4, 5]]}
  grid: {cart: {dims: [2, 3], periods: [false, true]}}
steps:
  - collective: allreduce                # both halves at once: 6 and 60
    comm: halves
    input: [1, 2, 3, 10, 20, 30]
  - collective: bcast                    # from rank 0 to the other side
    comm: sides
    root: 0
    size: 1KiB
  - collective: neighbor_alltoall        # a halo exchange
    comm: grid
    size: 4KiB
