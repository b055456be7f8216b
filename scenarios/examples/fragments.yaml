# The component sm sends no messages. How does a broadcast get through shared
# memory, and what do the shape of its tree and the size of its fragments change?
#
#   collsim run fragments.yaml --html fragments.html
#
# Look for:
# - Press 4 for the segment, and Space to play. The root copies each 8 KiB into a
#   fragment and sets its children's control words, on which they are spinning.
#   A rank with children copies the fragment on into one of its own.
# - There are 8 fragments for 12 pieces. An in-use flag guards each set of 4: its
#   first word counts the ranks that have not finished with the set, and the root
#   spins until that is 0 before it fills the set again.
# - With degree 2 the inner ranks copy everything twice, and the leaves wait for
#   them. With degree 7 all read from the root, which is faster for so few ranks.
# - Add --mca coll_sm_fragment_size 128K. With the message in one fragment there
#   are fewer flag writes, but nothing overlaps: each level waits for the one above.
name: "Lesson 4: fragments in shared memory"
ranks: 8
map_by: core    # all ranks share one L3 cache
steps:
  - collective: bcast
    size: 96KiB
    component: sm
sweep:
  mca.coll_sm_tree_degree: [2, 7]
