"""The names that scenarios use, and what is known about each."""

import json
from typing import Any

Json = dict[str, Any]
Mca = dict[str, str]

DEFAULT_LIBRARY = "openmpi-4.1.4"
LIBRARY_5 = "openmpi-5.0"

# In the order of their ids in a dynamic rules file.
COLLECTIVES = (
    "allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast exscan gather "
    "gatherv reduce reduce_scatter reduce_scatter_block scan scatter scatterv"
).split()
NEIGHBOR = [f"neighbor_{c}" for c in COLLECTIVES if c.startswith(("allgather", "alltoall"))]
ROOTED = {"bcast", "gather", "gatherv", "reduce", "scatter", "scatterv"}
REDUCING = {"allreduce", "exscan", "reduce", "reduce_scatter", "reduce_scatter_block", "scan"}
VECTOR = {"allgatherv", "gatherv", "scatterv", "reduce_scatter", "neighbor_allgatherv"}
MATRIX = {"alltoallv", "alltoallw", "neighbor_alltoallv", "neighbor_alltoallw"}
INTER = [c for c in COLLECTIVES if c not in ("scan", "exscan")]
SM = ["barrier", "bcast", "reduce", "allreduce"]
SIZES = {
    "byte": 1, "int32": 4, "int64": 8, "uint64": 8, "float32": 4, "float64": 8, "double_int": 12,
}  # fmt: skip
ALGORITHMS = {
    "allgather": 6, "allgatherv": 5, "allreduce": 6, "alltoall": 5, "alltoallv": 2, "barrier": 6,
    "bcast": 9, "exscan": 2, "gather": 3, "reduce": 7, "reduce_scatter": 4,
    "reduce_scatter_block": 4, "scan": 2, "scatter": 3,
}  # fmt: skip
SPARBIT = {"allgather": 7, "allgatherv": 6}  # from 5.0
NBC_ALGORITHMS = {"allgather": 2, "allreduce": 4, "bcast": 4, "exscan": 2, "reduce": 3, "scan": 2}
HAN_ALGORITHMS = {
    "allgather": ["intra", "simple"], "allreduce": ["intra", "simple", "reproducible"],
    "barrier": ["simple"], "bcast": ["intra", "simple"], "gather": ["intra", "simple"],
    "reduce": ["intra", "simple", "reproducible"], "scatter": ["intra", "simple"],
}  # fmt: skip
TWO_PROC = {"allgather": 6, "allgatherv": 5, "alltoall": 5, "barrier": 5}
MPI_PROC_NULL, MPI_ROOT = -2, -4


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
