"""Random steps and communicators, from which the groups of cases are made."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from plans import footprint, members, neighbours

from vocabulary import (
    ALGORITHMS, DEFAULT_LIBRARY, LIBRARY_5, MATRIX, NEIGHBOR, REDUCING, ROOTED, SIZES, SPARBIT,
    TWO_PROC, VECTOR, Json, Mca,
)  # fmt: skip

T = TypeVar("T")

# (weight, datatypes, ops); most weight is on those that expose the order of combination.
REDUCTIONS = [
    (40, "float32 float64", "sum"),
    (22, "uint64", "affine"),
    (6, "float32 float64", "prod"),
    (10, "int32 int64 uint64", "sum sum prod"),
    (6, "int32 int64 uint64 float32 float64", "min max"),
    (6, "byte int32 int64 uint64", "band bor bxor bxor"),
    (4, "int32", "land lor"),
    (6, "double_int", "maxloc minloc"),
]


def make_case(ranks: int, mca: Mca, steps: list[Json], **communicators: Json) -> Json:
    scenario: Json = {"ranks": ranks}
    if mca:
        scenario["mca"] = mca
    if communicators:
        scenario["communicators"] = communicators
    return {"scenario": scenario | {"steps": steps}}


@dataclass
class Generator:
    rng: random.Random
    rank_counts: list[int]
    scale: float
    has_inter: bool = False  # whether coll/inter serves intercommunicators
    library: str = DEFAULT_LIBRARY

    def times(self, n: float, ranks: int = 0) -> range:
        """About n * scale repetitions; fewer for large jobs."""
        n *= self.scale * (1 if ranks <= 20 else 0.5 if ranks <= 40 else 0.25)
        return range(int(n + self.rng.random()))

    def some(self, items: Iterable[T]) -> list[T]:
        """All of items, or at scales below 1 a share of them."""
        return [item for item in items if self.rng.random() < self.scale * 1.25]

    def sizes(self, low: int, high: int = 1 << 16, pick: int | None = None) -> list[int]:
        found = [n for n in self.rank_counts if low <= n <= high]
        return found if pick is None else sorted(self.rng.sample(found, min(pick, len(found))))

    def chance(self, p: float) -> bool:
        return self.rng.random() < p

    def count(self, ranks: int) -> int:
        rng = self.rng
        if self.chance(0.03):
            return 0
        small = [1, rng.randint(2, 4), max(1, ranks + rng.randint(-1, 1)), rng.randint(5, 40)]
        large = [rng.randint(ranks, 4 * ranks), rng.randint(40, max(40, 6000 // ranks))]
        return rng.choice([*small, *large])

    def algorithm(self, name: str) -> int:
        """One of tuned's, or 0. Never two_proc, which fails as Open MPI makes communicators."""
        numbers = [n for n in range(ALGORITHMS[name] + 1) if n != TWO_PROC.get(name)]
        if self.library == LIBRARY_5 and name in SPARBIT:
            numbers += [SPARBIT[name]] * 3
        return self.rng.choice(numbers)

    def partition(self, total: int, parts: int) -> list[int]:
        cuts = sorted(self.rng.randint(0, total) for _ in range(parts - 1))
        return [b - a for a, b in zip([0, *cuts], [*cuts, total], strict=True)]

    def step(self, name: str, ranks: int, spec: Json | None = None, **fixed: Any) -> Json:
        """A random step; `fixed` pins count, datatype, op, root or in_place."""
        rng, spec = self.rng, spec or {}
        step: Json = {"collective": name} | ({"comm": "c"} if spec else {})
        if name == "barrier":
            return step
        groups = [members(spec, ranks, rank) for rank in range(ranks)]
        may_be_in_place = name != "bcast" and name not in NEIGHBOR and "inter" not in spec
        in_place = may_be_in_place and fixed.get("in_place", self.chance(0.25))
        count = fixed.get("count", self.count(ranks))
        if name == "scatter" and "inter" in spec and not self.has_inter:
            count = 0  # anything more crashes basic
        holes = rng.choice([0, 0, 0.2, 0.5])

        def length() -> int:
            return 0 if count == 0 or self.chance(holes) else rng.randint(1, count + 1)

        if name in MATRIX:
            talks = [
                neighbours(spec, r) if name in NEIGHBOR else groups[r][1] for r in range(ranks)
            ]
            rows = [[length() if d in talks[s] else 0 for d in range(ranks)] for s in range(ranks)]
            if in_place:
                rows = [[rows[min(s, d)][max(s, d)] for d in range(ranks)] for s in range(ranks)]
            step["counts"] = rows
        elif name in VECTOR:
            step["counts"] = [length() for _ in range(ranks)]
        else:
            step["count"] = count

        if name in REDUCING:
            _, types, ops = rng.choices(REDUCTIONS, [row[0] for row in REDUCTIONS])[0]
            step["datatype"] = fixed.get("datatype", rng.choice(types.split()))
            step["op"] = fixed.get("op", rng.choice(ops.split()))
        else:
            step["datatype"] = fixed.get("datatype", rng.choice(list(SIZES)[:-1]))
        if name in ROOTED:
            limit = ranks if "inter" in spec else min(len(own) for own, _ in groups)
            roots = [0, limit - 1, rng.randrange(limit), rng.randrange(limit)]
            step["root"] = fixed.get("root", rng.choice(roots))
        if in_place:
            step["in_place"] = True

        if "inter" in spec and name == "reduce_scatter":  # both groups must total the same
            a, b = spec["inter"]
            shares = self.partition(sum(step["counts"][r] for r in a), len(b))
            for rank, share in zip(b, shares, strict=True):
                step["counts"][rank] = share
        elif "inter" in spec and name in ("gatherv", "scatterv"):
            for rank in groups[step["root"]][0]:
                step["counts"][rank] = 0
        return step

    def affordable_step(
        self, name: str, ranks: int, comm: str, spec: Json, most_bytes: int = 6_000_000
    ) -> Json:
        """A step of any size that fits in most_bytes, on the communicator called comm."""
        while True:
            count = int(2 ** self.rng.uniform(0, 18)) if self.chance(0.3) else self.count(ranks)
            step = self.step(name, ranks, spec, count=count)
            if "datatype" in step and name not in REDUCING and self.chance(0.15):
                step["datatype"] = "double_int"
            if name == "allgatherv" and comm == "inter":
                for side in spec["inter"]:  # a bcast of nothing can hang or divide by zero
                    step["counts"][self.rng.choice(side)] += 1
            if footprint(step, ranks) <= most_bytes:
                return step | ({"comm": comm} if comm else {})

    def steps(
        self, names: Sequence[str], n: int, ranks: int, spec: Json | None = None
    ) -> list[Json]:
        return [self.step(self.rng.choice(names), ranks, spec) for _ in range(n)]

    def split(self, ranks: int) -> Json:
        colours = self.rng.randint(2, 3)
        return {"split": [self.rng.randrange(colours) for _ in range(ranks)]}

    def inter(self, ranks: int, even: bool = False) -> Json:
        order = list(range(ranks))
        if self.chance(0.5):
            self.rng.shuffle(order)
        cut = ranks // 2 if even else self.rng.randint(1, ranks - 1)
        return {"inter": [order[:cut], order[cut:]]}

    def cart(self, ranks: int) -> Json:
        dims, left = [], ranks
        for _ in range(self.rng.randint(0, 2)):
            dims.append(self.rng.choice([d for d in range(1, left + 1) if left % d == 0]))
            left //= dims[-1]
        dims.append(left)
        return {"cart": {"dims": dims, "periods": [self.chance(0.5) for _ in dims]}}

    def graph(self, ranks: int) -> Json:
        """Symmetric; may have isolated ranks, loops and repeated edges."""
        rows: list[list[int]] = [[] for _ in range(ranks)]
        simple = ranks > 1 and self.chance(0.7)
        for _ in range(self.rng.randint(1, 2 * ranks)):
            a, b = self.rng.randrange(ranks), self.rng.randrange(ranks)
            if not simple or (a != b and b not in rows[a]):
                rows[a].append(b)
                if a != b:
                    rows[b].append(a)
        return {"graph": rows}

    def communicators(self, ranks: int, most_steps: int) -> tuple[dict[str, Json], list[str]]:
        """Communicators by name, and the name for each step of a case. The world's is empty."""
        specs = {
            "split": self.split(ranks),
            "inter": self.inter(ranks, even=ranks % 2 == 0 and self.chance(0.3)),
            "cart": self.cart(ranks),
            "graph": self.graph(ranks),
        }
        comms = self.rng.choices(["", *specs], [8, 3, 4, 1, 1], k=self.rng.randint(1, most_steps))
        return {comm: specs[comm] for comm in comms if comm}, comms

    def mixed(self, ranks: int, mca: Mca, names: Sequence[str]) -> Json:
        """Several steps, on the world, on a split communicator, or on both in turn."""
        if self.chance(0.5):
            return make_case(ranks, mca, self.steps(names, self.rng.randint(3, 6), ranks))
        spec = self.split(ranks)
        steps = self.steps(names, 2, ranks, spec) + self.steps(names, self.rng.randint(0, 2), ranks)
        self.rng.shuffle(steps)
        return make_case(ranks, mca, steps, c=spec)
