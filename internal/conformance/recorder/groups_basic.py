"""The groups of cases for self, basic and inter."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from generator import Generator, make_case
from vocabulary import COLLECTIVES, INTER, NEIGHBOR, REDUCING, SM, Json, Mca

BASIC_MCA = {"coll": "basic,self,libnbc"}


def group_self(g: Generator) -> Iterator[Json]:
    for name in COLLECTIVES:
        for in_place in (False, True):
            for _ in g.times(3):
                yield make_case(1, BASIC_MCA, [g.step(name, 1, in_place=in_place)])
        for _ in g.times(1):
            yield make_case(1, BASIC_MCA, [g.step(name, 1, count=0)])
            yield make_case(1, {}, [g.step(name, 1)])
    for ranks in g.sizes(2, 12, pick=3):
        spec = {"split": list(range(ranks))}
        for name in g.some(COLLECTIVES):
            yield make_case(ranks, BASIC_MCA, [g.step(name, ranks, spec)], c=spec)
    for _ in g.times(10):
        yield make_case(1, BASIC_MCA, g.steps(COLLECTIVES, 5, 1))


def group_basic(g: Generator) -> Iterator[Json]:
    for ranks in g.sizes(1):
        mca = BASIC_MCA if ranks > 1 else {"coll": "basic,libnbc"}
        # basic's exscan crashes on one rank.
        names = [name for name in COLLECTIVES if ranks > 1 or name != "exscan"]
        for name in names:
            for _ in g.times(5 if name in REDUCING else 3, ranks):
                yield make_case(ranks, mca, [g.step(name, ranks)])
        for name in g.some(COLLECTIVES) if ranks in (3, 6, 7) else []:
            yield make_case(ranks, mca, [g.step(name, ranks, count=0)])
        for _ in g.times(5, ranks):
            yield g.mixed(ranks, mca, names)
    affected = [*SM, "allgather", "allgatherv", "reduce_scatter", "reduce_scatter_block"]
    for crossover, low, high in [(0, 2, 4), (2, 2, 3), (8, 7, 11), (100, 9, 33)]:
        mca = BASIC_MCA | {"coll_basic_crossover": str(crossover)}
        for ranks, name in itertools.product(g.sizes(low, high, pick=3), affected):
            for _ in g.times(1.5):
                yield make_case(ranks, mca, [g.step(name, ranks)])
    for ranks in g.sizes(3, 5, pick=1):  # reduce_scatter changes method at 8 MiB
        for total in (2**20 - 1, 2**20):
            step = g.step("reduce_scatter", ranks, datatype="float64", op="sum")
            counts = [1 + c for c in g.partition(total - ranks, ranks)]
            yield make_case(ranks, BASIC_MCA, [step | {"counts": counts}])


def group_basic_inter(g: Generator) -> Iterator[Json]:
    for ranks in g.sizes(2, 40):
        for name in INTER:
            even = name == "reduce_scatter_block"  # one count suits only equal groups
            repeats = 0.3 if name == "scatter" else 0 if even and ranks % 2 else 2.5
            for _ in g.times(repeats, ranks):
                spec = g.inter(ranks, even)
                yield make_case(ranks, BASIC_MCA, [g.step(name, ranks, spec)], c=spec)
        for _ in g.times(2, ranks):
            spec = g.inter(ranks)
            names = [name for name in INTER if name != "reduce_scatter_block"]
            yield make_case(ranks, BASIC_MCA, g.steps(names, 3, ranks, spec), c=spec)


def group_basic_neighbor(g: Generator) -> Iterator[Json]:
    for ranks, shape in itertools.product(g.sizes(1, 40), (g.cart, g.graph)):
        for name in NEIGHBOR:
            for _ in g.times(2.5, ranks):
                spec = shape(ranks)
                yield make_case(ranks, BASIC_MCA, [g.step(name, ranks, spec)], c=spec)
        for _ in g.times(1, ranks):
            spec = shape(ranks)
            steps = g.steps([*NEIGHBOR, "bcast", "allreduce"], 4, ranks, spec)
            yield make_case(ranks, BASIC_MCA, steps, c=spec)


def group_inter(g: Generator) -> Iterator[Json]:
    """Within each side, coll/inter calls tuned by default, and here basic too."""
    g = replace(g, has_inter=True)
    settings: list[Mca] = [{}, {"coll": "inter,basic,self,libnbc"}]
    for ranks, mca in itertools.product(g.sizes(2, 20), settings):
        for name in INTER:
            even = name == "reduce_scatter_block"
            for _ in g.times(0 if even and ranks % 2 else 1, ranks):
                spec = g.inter(ranks, even)
                yield make_case(ranks, mca, [g.step(name, ranks, spec)], c=spec)
