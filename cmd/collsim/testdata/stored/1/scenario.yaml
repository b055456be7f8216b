format: 1
name: Stored scenario
ranks: 8
machine: machine.yaml
map_by: socket
ranks_per_node: 4
mca: {coll_sm_priority: 100, coll_basic_crossover: "2"}
data: real
measure: once
communicators:
  nodes: {split: [0, 0, 0, 0, 1, 1, 1, 1]}
  sides: {inter: [[0, 1], [2, 3, 4, 5, 6, 7]]}
  ring: {cart: {dims: [8], periods: [true]}}
steps:
  - {collective: allreduce, size: 64KiB, datatype: float64, op: max, in_place: true, algorithm: segmented_ring, segment_size: 8KiB}
  - {compute: 50us}
  - {collective: reduce, comm: nodes, component: sm, root: 1, input: [1, 2, 3, 4, 5, 6, 7, 8]}
  - {collective: gatherv, comm: sides, counts: [0, 0, 1, 2, 3, 4, 5, 6]}
  - {collective: neighbor_alltoall, comm: ring, count: 4}
sweep:
  steps.1.size: 32KiB..64KiB
