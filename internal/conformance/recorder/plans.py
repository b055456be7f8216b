"""What a scenario means for one rank, as lines of the plan that recorder.c obeys."""

import itertools
from collections.abc import Iterator, Sequence

from vocabulary import MATRIX, MPI_PROC_NULL, MPI_ROOT, NEIGHBOR, REDUCING, ROOTED, SIZES, Json


def comm_of(scenario: Json, step: Json) -> Json:
    spec: Json = scenario["communicators"][step["comm"]] if "comm" in step else {}
    return spec


def nodes_of(scenario: Json) -> list[int]:
    """The node of each world rank."""
    ranks, map_by = scenario["ranks"], scenario.get("map_by", "core")
    if "nodes" in scenario or map_by not in ("core", "node"):
        raise ValueError("the recorder places ranks by ranks_per_node, with map_by core or node")
    per_node = scenario.get("ranks_per_node", ranks)
    nodes = -(-ranks // per_node)
    return [rank % nodes if map_by == "node" else rank // per_node for rank in range(ranks)]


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


def slot_at(spec: Json, rank: int, slot: int) -> int:
    """Which of a neighbour's blocks arrives in this slot of rank's result."""
    if "cart" in spec:
        return slot ^ 1  # the lower neighbour sent it upwards, and the other way round
    mine = neighbours(spec, rank)
    edges = [i for i, peer in enumerate(neighbours(spec, mine[slot])) if peer == rank]
    return edges[mine[:slot].count(mine[slot])]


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


def call_words(scenario: Json, step: Json, comm_index: int, rank: int) -> str:
    """The arguments of one rank's MPI call, as read_call in recorder.c reads them."""
    name, count, counts = step["collective"], step.get("count", 0), step.get("counts")
    spec = comm_of(scenario, step)
    own, peers = members(spec, scenario["ranks"], rank)
    if name in NEIGHBOR:
        peers = neighbours(spec, rank)
    position = own.index(rank)
    before = own[:position]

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

    def sent_before(slot: int) -> int:
        """How many elements the peer of a slot has before its block for this rank."""
        peer = peers[slot]
        if peer == MPI_PROC_NULL:
            return 0
        earlier = before
        if name in NEIGHBOR:
            earlier = neighbours(spec, peer)[: slot_at(spec, rank, slot)]
        return sum(block(peer, other) for other in earlier)

    send: list[int] | None = [block(rank)]
    recv: list[int] | None = send
    own_offset, firsts = 0, [0]
    if "alltoall" in name:
        send, recv = [block(rank, p) for p in peers], [block(p, rank) for p in peers]
        firsts = [sent_before(slot) for slot in range(len(peers))]
    elif "gather" in name:
        recv = [block(p) for p in peers]
        own_offset, firsts = sum(recv[:position]), [0] * len(peers)
    elif "scatter" in name:
        send = [block(p) for p in (own if name in REDUCING else peers)]
        firsts = [sum(map(block, before))]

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

    sources = {"scan": [*before, rank], "exscan": before}.get(name, peers)
    if name in ("bcast", "scatter", "scatterv"):
        sources = [peers[root]] if is_leaf else []
    has_result = not (name == "exscan" and position == 0)
    return (
        f"{name} {comm_index} {step.get('datatype', 'byte')} {step.get('op', '-')} {root} {count} "
        f"{int(step.get('nonblocking', False))} {placement} {own_offset} {int(has_result)} "
        f"{words(send)} {words(recv)} {words(sources)} {words(firsts)}"
    )


def calls(scenario: Json) -> list[Json]:
    """The steps that are collectives."""
    return [step for step in scenario["steps"] if "collective" in step]


def scenario_lines(scenario: Json, rank: int, rehearse: bool) -> Iterator[str]:
    """A non-blocking call stays in flight until a step waits for it, or the steps end."""
    specs = {step.get("comm"): comm_of(scenario, step) for step in calls(scenario)}
    yield from (comm_line(spec, rank) for spec in specs.values())
    in_flight: dict[int, str | None] = {}
    for number, step in enumerate([*scenario["steps"], {"wait": "all"}]):
        if "wait" in step:
            for awaited in [n for n, name in in_flight.items() if step["wait"] in ("all", name)]:
                del in_flight[awaited]
                yield f"wait {awaited}"
        elif "collective" in step:
            call = call_words(scenario, step, list(specs).index(step.get("comm")), rank)
            if step.get("nonblocking"):
                in_flight[number] = step.get("name")
            elif rehearse:
                yield f"rehearse {number} {call}"
            yield f"step {number} {call}"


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
