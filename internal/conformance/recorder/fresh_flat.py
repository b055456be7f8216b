"""Random cases on one node that mix what the corpus keeps apart: components, communicators, knobs.

They keep clear of the calls that are known to crash Open MPI, since each costs two more launches.
"""

from dataclasses import dataclass, replace

from generator import Generator, make_case
from groups_sm import sm_geometry, sm_is_safe
from groups_tuned import forced, rules
from plans import footprint
from vocabulary import ALGORITHMS, COLLECTIVES, INTER, LIBRARY_5, NEIGHBOR, SIZES, SM, Json, Mca

CASES_PER_JOB = 60

ODD_KNOBS = [
    "bcast_algorithm_chain_fanout", "bcast_algorithm_knomial_radix", "bcast_algorithm_tree_fanout",
    "reduce_algorithm_chain_fanout", "reduce_algorithm_max_requests", "reduce_algorithm_segmentsize",
    "bcast_algorithm_segmentsize", "allreduce_algorithm_segmentsize", "gather_algorithm_segmentsize",
    "alltoall_algorithm_max_requests", "scatter_algorithm_max_requests",
]  # fmt: skip


def flat_job(stack: str, tuning: str, g: Generator, ranks: int) -> list[Json]:
    """The stack names the components above basic, in rising order of priority."""
    components = stack.split()
    job = Job(replace(g, has_inter="inter" in components), ranks, components, tuning, {}, {})
    job.configure()
    return [job.case() for _ in range(CASES_PER_JOB)]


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
            self.mca["coll_tuned_allgatherv_algorithm"] = str(g.algorithm("allgatherv"))
            if g.chance(0.3):
                self.mca["coll_tuned_init_chain_fanout"] = str(rng.randint(0, 6))
            for knob in rng.sample(ODD_KNOBS, 2) if g.chance(0.4) else []:
                if "radix" not in knob:  # negative values can only go on the command line
                    self.mca[f"coll_tuned_{knob}"] = str(-rng.randint(1, 9))
        if self.tuning == "rules":
            self.mca["coll_tuned_dynamic_rules_filename"] = "rules.conf"
            version_2 = g.library in ("openmpi-4.1.8", LIBRARY_5) and g.chance(0.6)
            self.files["rules.conf"] = rules(g, rng.sample(list(ALGORITHMS), 11), version_2)[0]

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

    def case(self) -> Json:
        specs, comms = self.g.communicators(self.ranks, most_steps=4)
        steps = [self.step(comm, specs.get(comm, {})) for comm in comms]
        case = make_case(self.ranks, self.forcing(steps) | self.mca, steps, **specs)
        return case | ({"files": self.files} if self.files else {})

    def step(self, comm: str, spec: Json) -> Json:
        g = self.g
        names = [*COLLECTIVES, *SM]
        if comm == "inter":
            even = len(spec["inter"][0]) == len(spec["inter"][1])
            names = [name for name in INTER if even or name != "reduce_scatter_block"]
        elif comm in ("cart", "graph"):
            names = [*NEIGHBOR, *SM]
        elif comm == "split" and "self" not in self.components:
            names.remove("exscan")  # basic's crashes on a lone rank
        name = g.rng.choice(names)
        while True:
            step = g.affordable_step(name, self.ranks, comm, spec)
            if not self.may_split_a_pair(step):
                return step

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
                mca |= forced(g, name, g.algorithm(name), self.ranks, step)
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
