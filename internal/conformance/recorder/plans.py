"""What a scenario means for one rank, as lines of the plan that recorder.c obeys."""

import itertools
from collections.abc import Sequence

from vocabulary import MATRIX, MPI_PROC_NULL, MPI_ROOT, NEIGHBOR, REDUCING, ROOTED, SIZES, Json


def comm_of(scenario: Json, step: Json) -> Json:
    spec: Json = scenario["communicators"][step["comm"]] if "comm" in step else {}
    return spec


def members(spec: Json, ranks: int, rank: int) -> tuple[list[int], list[int]]:
    """The world ranks of rank's own group and of the group it talks to."""
    if "inter" in spec:
        a, b = spec["inter"]
        return (a, b) if rank in a else (b, a)
    colours = spec.get("split", [0] * ranks)
    group = [r for r in range(ranks) if colours[r] == colours[rank]]
    return group, group


def neighbours(spec: Json, rank: int) -> list[int]:
    if "graph" in spec:
        return list(spec["graph"][rank])
    found = []
    stride = 1
    for size in spec["cart"]["dims"]:
        stride *= size
    for size, periodic in zip(spec["cart"]["dims"], spec["cart"]["periods"], strict=True):
        stride //= size
        here = rank // stride % size
        for there in (here - 1, here + 1):
            exists = periodic or 0 <= there < size
            found.append(rank + (there % size - here) * stride if exists else MPI_PROC_NULL)
    return found


def words(values: Sequence[int] | None) -> str:
    return "-1" if values is None else " ".join(map(str, [len(values), *values]))


def comm_line(spec: Json, rank: int) -> str:
    a: list[int] = []
    b: list[int] = []
    if "split" in spec:
        a = [spec["split"][rank]]
    elif "inter" in spec:
        own, other = members(spec, 0, rank)
        a = [spec["inter"].index(own), own.index(rank), other[0]]
    elif "cart" in spec:
        a, b = spec["cart"]["dims"], [int(p) for p in spec["cart"]["periods"]]
    elif "graph" in spec:
        a = list(itertools.accumulate(map(len, spec["graph"])))
        b = list(itertools.chain(*spec["graph"]))
    return f"comm {next(iter(spec), 'world')} {words(a)} {words(b)}"


def step_line(scenario: Json, step: Json, comm_index: int, rank: int) -> str:
    """The arguments of one rank's MPI call, as run_step in recorder.c reads them."""
    name, count, counts = step["collective"], step.get("count", 0), step.get("counts")
    spec = comm_of(scenario, step)
    own, peers = members(spec, scenario["ranks"], rank)
    if name in NEIGHBOR:
        peers = neighbours(spec, rank)
    position = own.index(rank)

    root = step.get("root", 0)
    is_root, is_leaf = position == root, True
    if "inter" in spec and name in ROOTED:
        is_root, is_leaf = rank == root, root in peers
        root = peers.index(root) if is_leaf else MPI_ROOT if is_root else MPI_PROC_NULL

    def block(src: int, dst: int = 0) -> int:
        if counts is None:
            return int(count)
        if MPI_PROC_NULL in (src, dst):
            return 0
        return int(counts[src][dst] if name in MATRIX else counts[src])

    send: list[int] | None = [block(rank)]
    recv: list[int] | None = send
    own_offset = first_operand = 0
    if "alltoall" in name:
        send, recv = [block(rank, p) for p in peers], [block(p, rank) for p in peers]
    elif "gather" in name:
        recv = [block(p) for p in peers]
        own_offset = sum(recv[:position])
    elif "scatter" in name:
        send = [block(p) for p in (own if name in REDUCING else peers)]
        first_operand = sum(send[:position])

    placement = 1 if step.get("in_place") and (is_root or name not in ROOTED) else 0
    if name == "barrier":
        send = recv = None
    elif name in ("gather", "gatherv", "reduce"):
        send, recv = send if is_leaf else None, recv if is_root else None
    elif name in ROOTED:
        send, recv = send if is_root else None, recv if is_leaf else None
        if name == "bcast":
            placement = int(is_root and is_leaf)
        elif placement:
            placement, recv = 2, None

    operands = {"scan": own[: position + 1], "exscan": own[:position]}.get(name, peers)
    defined = not (name == "exscan" and position == 0)
    return (
        f"step {name} {comm_index} {step.get('datatype', 'byte')} {step.get('op', '-')} {root} "
        f"{count} {placement} {own_offset} {int(defined)} {words(send)} {words(recv)} "
        f"{first_operand} {words(operands if step.get('op') == 'affine' else [])}"
    )


def footprint(step: Json, ranks: int) -> int:
    """Roughly the bytes in all ranks' buffers together."""
    name, counts = step["collective"], step.get("counts")
    size = SIZES[step.get("datatype", "byte")]
    if counts is None:
        total = step.get("count", 0) * ranks * size
    else:
        total = sum(map(sum, counts) if name in MATRIX else counts) * size
    wide = name.startswith(("allgather", "reduce_scatter")) or name == "alltoall"
    return int(total * (ranks if wide else 1) * (2 if "alltoall" in name else 1))
