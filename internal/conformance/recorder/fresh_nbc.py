"""Random cases for libnbc: calls that overlap each other, and blocking calls between them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from generator import Generator, make_case
from vocabulary import COLLECTIVES, INTER, MATRIX, NBC_ALGORITHMS, NEIGHBOR, SIZES, Json, Mca

CASES_PER_JOB = 60

# The sizes in bytes at which libnbc changes its mind.
EDGES = {"allreduce": [65536], "reduce": [65536], "bcast": [65536, 524288]}


def group_in_flight(g: Generator) -> Iterator[Json]:
    for ranks in g.sizes(2, 20, pick=4):
        yield from nbc_job(g, ranks)[: len(g.times(15))]


def nbc_job(g: Generator, ranks: int) -> list[Json]:
    g = replace(g, has_inter=True)
    mca = {"coll_libnbc_ibcast_skip_dt_decision": "0"} if g.chance(0.5) else {}
    return [nbc_case(g, ranks, mca) for _ in range(CASES_PER_JOB)]


def nbc_case(g: Generator, ranks: int, mca: Mca) -> Json:
    specs, comms = g.communicators(ranks, most_steps=5)
    steps = [nbc_step(g, ranks, comm, specs.get(comm, {})) for comm in comms]
    names = [step["collective"] for step in steps]
    case = make_case(ranks, mca | nbc_forced(g, names, 0.5), overlapped(g, steps, 0.85), **specs)
    if g.chance(0.3):  # this is collsim's key, and must not change a message
        case["scenario"]["progress"] = "background"
    return case


def nbc_step(g: Generator, ranks: int, comm: str, spec: Json) -> Json:
    names = [*COLLECTIVES, *NBC_ALGORITHMS, *EDGES]
    if comm == "inter":
        even = len(spec["inter"][0]) == len(spec["inter"][1])
        names = [name for name in INTER if even or name != "reduce_scatter_block"]
    elif comm in ("cart", "graph"):
        names = NEIGHBOR
    step = g.affordable_step(g.rng.choice(names), ranks, comm, spec)
    if step["collective"] in EDGES and g.chance(0.25):
        edge = g.rng.choice(EDGES[step["collective"]])
        step["count"] = -(-edge // SIZES[step["datatype"]]) - g.rng.randint(0, 1)
    return step


def nbc_forced(g: Generator, names: list[str], share: float) -> Mca:
    """Forces an algorithm on a share of these collectives."""
    mca: Mca = {}
    for name in names:
        if name in NBC_ALGORITHMS and g.chance(share):
            algorithm = g.rng.randint(1, NBC_ALGORITHMS[name])
            mca[f"coll_libnbc_i{name}_algorithm"] = str(algorithm)
            if (name, algorithm) == ("bcast", 4):
                mca["coll_libnbc_ibcast_knomial_radix"] = g.rng.choice("0123459")
    return mca


def races(call: Json) -> bool:
    """Beside an empty block, libnbc's exchange in place overwrites one that it still sends."""
    return "in_place" in call and call["collective"] in MATRIX and 0 in chain(*call["counts"])


def overlapped(g: Generator, calls: list[Json], share: float) -> list[Json]:
    """Makes a share of the calls non-blocking, and waits for them at random places, or never."""
    steps: list[Json] = []
    in_flight: list[str] = []
    for number, call in enumerate(calls):
        if g.chance(share) and not races(call):
            in_flight.append(f"call{number}")
            call = call | {"name": in_flight[-1], "nonblocking": True}
        steps.append(call)
        if in_flight and g.chance(0.2):
            steps.append({"compute": f"{g.rng.randint(1, 300)}us"})
        if in_flight and g.chance(0.3):
            awaited = g.rng.choice(["all", *in_flight])
            in_flight = [name for name in in_flight if awaited not in ("all", name)]
            steps.append({"wait": awaited})
    return steps
