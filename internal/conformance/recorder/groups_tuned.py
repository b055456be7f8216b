"""The groups of cases for coll/tuned: forced algorithms, defaults and rules files."""

import itertools
from collections.abc import Iterator

from generator import Generator, make_case
from plans import footprint

from vocabulary import (
    ALGORITHMS, COLLECTIVES, REDUCING, ROOTED, SIZES, SM, TWO_PROC, VECTOR, Json, Mca,
)  # fmt: skip

TUNED_MCA = {"coll": "tuned,basic,self,libnbc"}
DYNAMIC_MCA = TUNED_MCA | {"coll_tuned_use_dynamic_rules": "1"}

# Where tuned's default choice changes: log2 of the size in bytes, by the
# smallest rank count of each band. Used only to aim the cases.
EDGES = {
    "allgather": {32: "10 16", 64: "9 16"},
    "allgatherv": {2: "11 12 13", 3: "8 12 13 14 18", 8: "10", 16: "7 18", 32: "8 13", 64: "8 12"},
    "allreduce": {2: "3 12 13 14 16 18", 4: "4 13", 8: "13", 16: "6 12", 32: "7", 64: "18"},
    "allreduce affine": {2: "17", 4: "", 8: "20", 16: ""},
    "alltoall": {
        2: "1 2 4 6 8 12 15 18 20", 3: "13 14 16 19 20", 8: "18", 16: "2 9 13 15 18 19",
        32: "9 19", 64: "10 11 12 18",
    },
    "bcast": {
        2: "5 8 9 10 15 17 18 19 20", 4: "6 7 11 13 20", 8: "3 6 12 14 15", 16: "12 20",
        32: "11", 64: "",
    },
    "gather": {2: "1 2 15 16 17", 4: "10 13 15 18", 8: ""},
    "reduce": {2: "3 4 5 18 19 20", 4: "12 16 18 19 20", 8: "13", 16: "12", 32: ""},
    "reduce affine": {2: "3", 4: "", 8: "10 13 14 18", 16: ""},
    "reduce_scatter": {2: "16 17", 4: "3 18", 8: "18", 32: "6 11 19", 64: "8 9 11 12"},
    "reduce_scatter_block": {
        2: "2 3 4 7 8 12 13 17", 4: "3 5 8 13 14 20", 8: "2 5 7 19 22", 16: "5 19 21 22",
        32: "2 4 16 18",
    },
    "scatter": {
        2: "1 17 18", 4: "11 12 13 15 20", 8: "14 20", 16: "14 15", 32: "9 13 14", 64: "9",
    },
}  # fmt: skip


def forced(g: Generator, name: str, algorithm: int, ranks: int, step: Json) -> Mca:
    """Parameters that force one algorithm, with its knobs sized to suit the step."""
    rng, prefix = g.rng, f"coll_tuned_{name}_algorithm"
    knobs = {"": algorithm}
    size = SIZES[step.get("datatype", "byte")]
    total = step.get("count", 8) * size
    if name in ("bcast", "reduce", "gather", "allreduce") and g.chance(0.7):
        piece = total // rng.randint(2, 7) // (ranks if name == "allreduce" else 1)
        odd = rng.choice([size - 1, total, total + 1, total * 2 // 3])
        knobs["_segmentsize"] = max(size, piece) if g.chance(0.8) else odd
    if name in ("bcast", "reduce") and g.chance(0.8 if algorithm == 2 else 0.1):
        knobs["_chain_fanout"] = rng.choice([0, 1, 2, 2, 3, 3, 5, 7, 40])
    if name in ("bcast", "reduce", "gather", "scatter") and g.chance(0.1):
        knobs["_tree_fanout"] = rng.choice([1, 2, 3, 8])
    if (name, algorithm) == ("bcast", 7) and g.chance(0.8):
        knobs["_knomial_radix"] = rng.choice([2, 2, 3, 3, 5, 8])  # 1 never returns
    limited = name == "reduce" or (name, algorithm) in (("alltoall", 4), ("scatter", 3))
    if limited and g.chance(0.3 if name == "reduce" else 0.7):
        knobs["_max_requests"] = rng.choice([1, 2, 3, 5])
    return {prefix + suffix: str(value) for suffix, value in knobs.items()}


def group_tuned_forced(g: Generator) -> Iterator[Json]:
    # Algorithms that call other collectives through the communicator's table.
    nested = {
        ("allgather", 1): ["gather", "bcast"], ("allgatherv", 1): ["bcast"],
        ("allreduce", 2): ["reduce", "bcast"], ("reduce_scatter", 1): ["reduce"],
        ("reduce_scatter_block", 1): ["reduce", "scatter"],
    }  # fmt: skip
    for ranks, (name, last) in itertools.product(g.sizes(2), ALGORITHMS.items()):
        for algorithm in range(1, last + 1):
            repeats = 4.5 if name in REDUCING or name == "bcast" else 2.5
            if TWO_PROC.get(name) == algorithm:
                repeats = 8 if ranks == 2 else 0
            for _ in g.times(repeats, ranks):
                steps = [g.step(name, ranks)]
                mca = DYNAMIC_MCA | forced(g, name, algorithm, ranks, steps[0])
                for inner in nested.get((name, algorithm), []) if g.chance(0.4) else []:
                    choice = g.rng.randint(1, ALGORITHMS[inner])
                    mca[f"coll_tuned_{inner}_algorithm"] = str(choice)
                if name in ROOTED and g.chance(0.25):  # trees are cached by root
                    roots = [g.rng.randrange(ranks), steps[0]["root"]]
                    steps += [steps[0] | {"root": root} for root in roots]
                yield make_case(ranks, mca, steps)
    for ranks in g.sizes(5, 13, pick=2):
        by_name = {
            "coll_tuned_bcast_algorithm": "pipeline",
            "coll_tuned_allreduce_algorithm": "ring",
        }
        for name in ("bcast", "allreduce"):
            step = g.step(name, ranks, count=50, datatype="float32", op="sum")
            yield make_case(ranks, DYNAMIC_MCA | by_name, [step])
            # Ignored without coll_tuned_use_dynamic_rules.
            yield make_case(ranks, TUNED_MCA | {f"coll_tuned_{name}_algorithm": "1"}, [step])


def sized_step(g: Generator, name: str, ranks: int, size: int, below: bool, op: str = "") -> Json:
    """A step whose size, as tuned's default rules measure it, is `size` or just below."""
    datatype = "byte"
    if op == "affine":
        datatype = "uint64"
    elif name in REDUCING:
        datatype, op = ("float32", "sum") if size >= 8 else ("byte", "bxor")
    count = size // SIZES[datatype]
    step = g.step(name, ranks, count=count - below, datatype=datatype, op=op)
    if name in VECTOR:
        total = count * (ranks if name == "allgatherv" else 1)
        step["counts"] = g.partition(total - below, ranks)
    if name == "alltoall":
        step.pop("in_place", None)  # in place, every algorithm does the same thing
    return step


def group_tuned_fixed(g: Generator) -> Iterator[Json]:
    for ranks in g.sizes(2):
        for key, bands in EDGES.items():
            name, _, op = key.partition(" ")
            band = max((low for low in bands if low <= ranks), default=0)
            budget = 280e6 if ranks == band and g.scale >= 1 else 40e6
            for edge in g.some(bands.get(band, "").split()):
                pair = [sized_step(g, name, ranks, 1 << int(edge), b, op) for b in (True, False)]
                if footprint(pair[1], ranks) <= budget:
                    yield from (make_case(ranks, TUNED_MCA, [step]) for step in pair)
        for name in COLLECTIVES:
            for _ in g.times(2 if name in REDUCING else 1.2, ranks):
                step = g.step(name, ranks, count=int(2 ** g.rng.uniform(0, 13)))
                if footprint(step, ranks) > 4e6:
                    step = g.step(name, ranks)
                yield make_case(ranks, TUNED_MCA, [step])
        yield make_case(ranks, TUNED_MCA, [{"collective": "barrier"}])
        for _ in g.times(3, ranks):
            yield g.mixed(ranks, TUNED_MCA, [*SM, *COLLECTIVES])


def rules(g: Generator, names: list[str], version_2: bool = False) -> tuple[str, list[int]]:
    """The text of a rules file, and the message sizes at which its rules start."""
    rng = g.rng
    edges = sorted(rng.sample([32, 96, 240, 960, 1680, 6720], 2))
    lines = ["rule-file-version-2"] if version_2 else []
    lines.append(f"{len(names)} # collectives")
    for name in names:
        comm_sizes = sorted(rng.sample([2, 4, 5, 7, 8, 12, 16], rng.randint(1, 3)))
        lines += [f"{COLLECTIVES.index(name)} # {name}", f"{len(comm_sizes)} # rank bands"]
        for comm_size in comm_sizes:
            starts = [0, *edges[: rng.randint(1, 2)]]
            lines += [
                f"{comm_size} # ranks",
                f"{len(starts)} # bytes, algorithm, fanout, segment",
            ]
            lines += [
                f"{start} {g.algorithm(name)} {rng.randint(0, 4)} "
                f"{rng.choice([0, start // 3 + 16, start // 2 + 64])}"
                + (rng.choice(["", " 0", " 2", "\t5"]) if version_2 else "")  # requests
                for start in starts
            ]
    return "\n".join(lines) + "\n", edges


def group_tuned_rules(g: Generator) -> Iterator[Json]:
    mca = DYNAMIC_MCA | {"coll_tuned_dynamic_rules_filename": "rules.conf"}
    for _ in g.times(6):
        names = g.rng.sample(list(ALGORITHMS), 8)
        text, edges = rules(g, names)
        for ranks, name in itertools.product(g.sizes(2, 24, pick=3), [*names, "bcast"]):
            # A rule measures either one rank's block or all ranks' blocks together.
            edge = g.rng.choice(edges) // 4
            counts = [edge - 1, edge, -(-edge // ranks) - 1, -(-edge // ranks)]
            for count in counts if name != "barrier" else [0]:
                step = g.step(name, ranks, count=count, datatype="float32", op="sum")
                forced = {f"coll_tuned_{name}_algorithm": "2"} if g.chance(0.2) else {}
                yield make_case(ranks, mca | forced, [step]) | {"files": {"rules.conf": text}}

    good = "1\n7\n1\n1\n2\n0 3 0 0\n100 2 2 40\n"
    oddities = [
        (mca, good),
        (mca, " ".join(good.split())),  # line breaks do not matter
        (mca, good.replace("100", "0x64").replace("40", "050")),  # hexadecimal and octal
        (mca, good.replace("0 3 0 0", "8 3 0 0")),  # first rule not at 0 bytes
        (mca, good.replace("100 2 2 40\n", "100 2\n")),  # cut short
        (mca, "2" + good[1:] + "22 1 1 1 0 1 0 0\n"),  # unknown collective id
        (mca, good.replace("7\n1\n1\n", "7\n1\n100\n")),  # only band is above the job's size
        (mca, good + "11 1 1 1 0 1 0 0\n"),  # more collectives than announced
        (mca | {"coll_tuned_use_dynamic_rules": "0"}, good),
    ]
    for settings, text in g.some(oddities):
        ranks = g.sizes(5, 13, pick=1)[0]
        for name, count in [("bcast", 24), ("bcast", 25), ("reduce", 25)]:
            step = g.step(name, ranks, count=count, datatype="float32", op="sum")
            yield make_case(ranks, settings, [step]) | {"files": {"rules.conf": text}}
