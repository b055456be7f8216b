# Strong scaling of a conjugate-gradient solver, whose sparse matrix is spread
# over a grid of ranks. The problem stays the same, so each rank's share shrinks.
# Try: collsim run cg.yaml --plot cg.svg
name: Conjugate gradients
iterations: 5
steps:
  - collective: allgather        # each column gathers its part of the vector
    comm: column
    size: 2MB / ranks
    datatype: float64
  - compute: 400ms / ranks       # multiply by the local block of the matrix
  - collective: reduce_scatter   # each row sums its part of the product
    comm: row
    size: 2MB / rows
    datatype: float64
  - collective: allreduce        # the dot product for the step length
    count: 1
    datatype: float64
  - compute: 2ms / ranks         # update the vectors
  - collective: allreduce        # the norm of the residual
    count: 1
    datatype: float64
sweep:
  ranks: 16..1024 x4
data: none
