"""Random cases that mix what the corpus keeps apart: components, communicators and knobs.

The cases of a job share an mpirun command line. They keep clear of the calls that are known to
crash Open MPI, since each crash costs two more launches.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from generator import Generator, make_case
from groups_sm import sm_geometry, sm_is_safe
from groups_tuned import forced, rules
from plans import footprint

from vocabulary import (
    ALGORITHMS, COLLECTIVES, INTER, NEIGHBOR, REDUCING, SIZES, SM, TWO_PROC, Json, Mca,
)  # fmt: skip

RANK_COUNTS = [2, 3, 4, 5, 6, 7, 8, 10, 10, 11, 11, 14, 14, 15, 15, 16, 18, 19, 19, 24, 33]
CASES_PER_JOB = 60
STEP_BYTES = 6_000_000

ODD_KNOBS = [
    "bcast_algorithm_chain_fanout", "bcast_algorithm_knomial_radix", "bcast_algorithm_tree_fanout",
    "reduce_algorithm_chain_fanout", "reduce_algorithm_max_requests", "reduce_algorithm_segmentsize",
    "bcast_algorithm_segmentsize", "allreduce_algorithm_segmentsize", "gather_algorithm_segmentsize",
    "alltoall_algorithm_max_requests", "scatter_algorithm_max_requests",
]  # fmt: skip

# Jobs take these in turn, so that a short run meets them all. The components are in
# rising order of priority, above basic.
STACKS = [
    ("tuned inter self", "forced"),
    ("tuned sm inter self", "forced"),
    ("tuned inter self", "defaults"),
    ("tuned inter self", "rules"),
    ("self", "defaults"),
    ("tuned inter", "forced"),
    ("sm inter self", "defaults"),
    ("sm tuned self", "forced"),
]


def fresh_job(rng: random.Random, number: int) -> Iterator[Json]:
    stack, tuning = STACKS[number % len(STACKS)]
    components = stack.split()
    g = Generator(rng, RANK_COUNTS, 1.0, has_inter="inter" in components)
    job = Job(g, rng.choice(RANK_COUNTS), components, tuning, {}, {})
    job.configure()
    return (job.case() for _ in range(CASES_PER_JOB))


@dataclass
class Job:
    g: Generator
    ranks: int
    components: list[str]
    tuning: str
    mca: Mca
    files: dict[str, str]

    def configure(self) -> None:
        g, rng = self.g, self.g.rng
        enabled = ["basic", *self.components]
        self.mca["coll"] = ",".join(rng.sample([*enabled, "libnbc"], len(enabled) + 1))
        priorities = sorted(rng.sample(range(1, 101), len(enabled)))  # ties vary by installation
        for name, priority in zip(enabled, priorities, strict=True):
            self.mca[f"coll_{name}_priority"] = str(priority)
        if g.chance(0.5):
            self.mca["coll_basic_crossover"] = str(rng.choice([0, 1, 3, 6, self.ranks]))
        if "sm" in enabled:
            self.mca |= self.sm_settings()
        if self.tuning != "defaults":
            self.mca["coll_tuned_use_dynamic_rules"] = "1"
            self.mca["coll_tuned_allgatherv_algorithm"] = str(self.algorithm("allgatherv"))
            if g.chance(0.3):
                self.mca["coll_tuned_init_chain_fanout"] = str(rng.randint(0, 6))
            for knob in rng.sample(ODD_KNOBS, 2) if g.chance(0.4) else []:
                if "radix" not in knob:  # negative values can only go on the command line
                    self.mca[f"coll_tuned_{knob}"] = str(-rng.randint(1, 9))
        if self.tuning == "rules":
            self.mca["coll_tuned_dynamic_rules_filename"] = "rules.conf"
            self.files["rules.conf"] = rules(g, rng.sample(list(ALGORITHMS), 11))[0]

    def sm_settings(self) -> Mca:
        rng = self.g.rng
        while True:
            choices = {
                "tree_degree": rng.randint(1, 9),
                "fragment_size": rng.randint(1, 9000),
                "comm_num_segments": rng.randint(1, 12),
                "comm_in_use_flags": rng.randint(0, 5),
                "control_size": 4 * rng.randint(4, 300),
            }
            mca = {f"coll_sm_{k}": str(v) for k, v in choices.items() if self.g.chance(0.6)}
            if sm_is_safe(mca, self.ranks):
                return mca

    def algorithm(self, name: str) -> int:
        """Never two_proc, which would fail in Open MPI's own calls as it makes communicators."""
        numbers = range(ALGORITHMS[name] + 1)
        return self.g.rng.choice([n for n in numbers if n != TWO_PROC.get(name)])

    def case(self) -> Json:
        g, ranks = self.g, self.ranks
        even = ranks % 2 == 0 and g.chance(0.3)
        specs = {
            "split": g.split(ranks),
            "inter": g.inter(ranks, even),
            "cart": g.cart(ranks),
            "graph": g.graph(ranks),
        }
        comms = g.rng.choices(["", *specs], [8, 3, 4, 1, 1], k=g.rng.randint(1, 4))
        steps = [self.step(comm, specs.get(comm, {}), even) for comm in comms]
        mca = self.forcing(steps) | self.mca
        case = make_case(ranks, mca, steps, **{comm: specs[comm] for comm in comms if comm})
        return case | ({"files": self.files} if self.files else {})

    def step(self, comm: str, spec: Json, even: bool) -> Json:
        g = self.g
        names = [*COLLECTIVES, *SM]
        if comm == "inter":
            names = [name for name in INTER if even or name != "reduce_scatter_block"]
        elif comm in ("cart", "graph"):
            names = [*NEIGHBOR, *SM]
        elif comm == "split" and "self" not in self.components:
            names.remove("exscan")  # basic's crashes on a lone rank
        name = g.rng.choice(names)

        while True:
            count = int(2 ** g.rng.uniform(0, 18)) if g.chance(0.3) else g.count(self.ranks)
            step = g.step(name, self.ranks, spec, count=count)
            if "datatype" in step and name not in REDUCING and g.chance(0.15):
                step["datatype"] = "double_int"
            if name == "allgatherv" and comm == "inter":
                for side in spec["inter"]:  # a bcast of nothing can hang or divide by zero
                    step["counts"][g.rng.choice(side)] += 1
            if footprint(step, self.ranks) <= STEP_BYTES and not self.may_split_a_pair(step):
                return step | ({"comm": comm} if comm else {})

    def may_split_a_pair(self, step: Json) -> bool:
        """coll/sm can hang after it has cut a double_int between two fragments."""
        if "sm" not in self.components or step.get("datatype") != "double_int":
            return False
        return footprint(step, self.ranks) // self.ranks > sm_geometry(self.mca)[1]

    def forcing(self, steps: list[Json]) -> Mca:
        """An algorithm with knobs for the steps' collectives, and for those that they may call."""
        g = self.g
        mca: Mca = {}
        share = {"forced": 0.85, "rules": 0.3, "defaults": 0.0}[self.tuning]
        by_name = {name: steps[0] for name in ("bcast", "reduce", "gather", "scatter")}
        for name, step in (by_name | {step["collective"]: step for step in steps}).items():
            if name in ALGORITHMS and name != "allgatherv" and g.chance(share):
                mca |= forced(g, name, self.algorithm(name), self.ranks, step)
                if name in ("bcast", "reduce", "allreduce", "gather") and g.chance(0.2):
                    size = SIZES[step.get("datatype", "byte")]
                    least = footprint(step, self.ranks) // self.ranks // 40  # keeps the logs short
                    odd = least + g.rng.randint(0, 9 * size)
                    mca[f"coll_tuned_{name}_algorithm_segmentsize"] = str(odd)
        for knob in ODD_KNOBS if share else []:
            if "segmentsize" not in knob and g.chance(0.15):
                value = g.rng.choice([0, 1, 2, 6, self.ranks - 1, self.ranks, 31, 32, 33, 1000])
                mca[f"coll_tuned_{knob}"] = str(max(value, 2) if "radix" in knob else value)
        return mca
