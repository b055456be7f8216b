"""The group of cases for coll/sm."""

from collections.abc import Iterator

from generator import Generator, make_case
from vocabulary import COLLECTIVES, SIZES, SM, Json, Mca

SM_MCA = {"coll": "sm,basic,self,libnbc", "coll_sm_priority": "100"}

# coll_sm_* settings; several are ones the component rounds or clamps.
SM_NAMES = (
    "tree_degree",
    "fragment_size",
    "comm_num_segments",
    "comm_in_use_flags",
    "control_size",
)
SM_SETTINGS: list[tuple[int | None, ...]] = [
    (1, None, None, None, None), (2, None, None, None, None), (3, 4096, 4, None, None),
    (300, None, None, None, None), (None, 1, None, None, None), (None, 5000, None, None, None),
    (None, 20000, 5, None, None), (None, None, 7, 3, None), (None, None, 4, 1, None),
    (None, 4096, 1, 4, None), (None, None, 6, 0, 512), (2, 256, 4, 2, 256), (3, 300, 9, 3, 128),
    (8, 1024, 16, 4, 1024), (100, 64, 8, 8, 64), (5, 1000, 10, 4, 200), (2, 500, 2, 3, 256),
    (None, 100, 3, 3, 96), (None, 8192, 32, None, 64), (6, 130, 12, 2, 132),
]  # fmt: skip


def sm_geometry(mca: Mca) -> tuple[int, int, int]:
    """Control size, fragment size and number of segments after rounding."""
    control = int(mca.get("coll_sm_control_size", 4096))
    fragment = int(mca.get("coll_sm_fragment_size", 8192))
    flags = max(2, int(mca.get("coll_sm_comm_in_use_flags", 2)))
    segments = max(flags, int(mca.get("coll_sm_comm_num_segments", 8)))
    return control, fragment + -fragment % control, segments + -segments % flags


def sm_is_safe(mca: Mca, ranks: int) -> bool:
    """False where coll/sm writes outside its own areas."""
    control, _, segments = sm_geometry(mca)
    return control >= 8 * ranks and (4 - segments) * ranks < 4


def sm_step(g: Generator, name: str, ranks: int, mca: Mca) -> Json:
    """A step sized to land on or beside a fragment, half-ring or ring boundary."""
    step = g.step(name, ranks)
    if name != "barrier":
        _, fragment, segments = sm_geometry(mca)
        fits = fragment // SIZES[step["datatype"]]
        whole = g.rng.choice([0, 0, 1, 2, segments // 2, segments, 2 * segments + 1])
        extra = g.rng.choice([-1, 0, 1, g.rng.randint(1, fits)])
        step["count"] = max(1, whole * fits + extra)
    return step


def group_sm(g: Generator) -> Iterator[Json]:
    jobs = [(SM_MCA, ranks) for ranks in g.sizes(2, 32)]
    for values in g.some(SM_SETTINGS):
        pairs = zip(SM_NAMES, values, strict=True)
        mca = SM_MCA | {f"coll_sm_{k}": str(v) for k, v in pairs if v is not None}
        safe = [n for n in g.sizes(2, 20) if sm_is_safe(mca, n)]
        jobs += [(mca, n) for n in g.rng.sample(safe, min(2, len(safe)))]
    for mca, ranks in jobs:
        for name in SM:
            for _ in g.times(3, ranks):
                yield make_case(ranks, mca, [sm_step(g, name, ranks, mca)])
        for _ in g.times(4, ranks):
            names = g.rng.choices(SM, k=g.rng.randint(3, 8))
            yield make_case(ranks, mca, [sm_step(g, n, ranks, mca) for n in names])
        for _ in g.times(1, ranks):
            yield g.mixed(ranks, mca, [*SM, *COLLECTIVES])
        for name in COLLECTIVES if mca is SM_MCA else []:
            for _ in g.times(0.6, ranks):
                yield make_case(ranks, mca, [g.step(name, ranks)])
