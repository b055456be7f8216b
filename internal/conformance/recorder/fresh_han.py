"""Random cases for han: even and uneven nodes, its parameters, its rules file, and sm below it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from fresh_nbc import nbc_forced, overlapped
from generator import Generator, make_case
from groups_tuned import forced, rules
from vocabulary import ALGORITHMS, COLLECTIVES, HAN_ALGORITHMS, LIBRARY_5, SIZES, Json, Mca

CASES_PER_JOB = 50

SEGMENTED = ["allreduce", "bcast", "reduce"]
NESTING = ["allgatherv", "reduce_scatter", "reduce_scatter_block"]  # these call han's collectives
LEVELS = ["intra_node", "inter_node", "global_communicator"]
MODULES = {"self": 0, "basic": 1, "libnbc": 2, "tuned": 3, "sm": 4, "han": 6}
FIXED_IN = {"allreduce": "openmpi-4.1.6", "bcast": "", "reduce": LIBRARY_5}  # see avoid_crash
RULE_SIZES = [8, 40, 200, 1000, 6000, 70000]


def group_han(g: Generator) -> Iterator[Json]:
    for tuning in ("defaults", "parameters", "rules", "sm"):
        for ranks in g.sizes(4, 12, pick=3):
            yield from han_job(tuning, g, ranks)[: len(g.times(20))]


def han_job(tuning: str, g: Generator, ranks: int) -> list[Json]:
    job = HanJob(replace(g, has_inter=True), ranks, tuning)
    job.configure()
    return [job.case() for _ in range(CASES_PER_JOB)]


def avoid_crash(step: Json, segment: int) -> None:
    """Early versions crash on several segments in place, and overrun allreduce's short last one."""
    size = SIZES[step["datatype"]]
    if not size <= segment < size * step["count"]:
        return
    step.pop("in_place", None)
    if step["collective"] == "allreduce":
        per_segment = segment // size + (segment % size > size // 2)
        step["count"] += -step["count"] % per_segment


@dataclass
class HanJob:
    g: Generator
    ranks: int
    tuning: str
    mca: Mca = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    @property
    def is_5(self) -> bool:
        return self.g.library == LIBRARY_5

    def may_hand_over(self, name: str) -> bool:
        """4.1 crashes if a rule or a parameter gives han's allreduce to another component."""
        return self.is_5 or name != "allreduce"

    def configure(self) -> None:
        g, mca = self.g, self.mca
        if not self.is_5:
            mca["coll_han_priority"] = str(g.rng.randint(31, 100))
        if self.tuning == "defaults":
            return
        for name in HAN_ALGORITHMS:
            if name != "barrier" and g.chance(0.35):
                mca[f"coll_han_use_simple_{name}"] = g.rng.choice("011")
        if g.chance(0.15):
            mca["coll_han_reproducible"] = "1"
        if self.tuning == "parameters":
            mca["coll_tuned_use_dynamic_rules"] = "1"
            if g.chance(0.15):
                mca["coll"] = "^tuned"
        elif self.tuning == "rules":
            mca["coll_han_use_dynamic_file_rules"] = "1"
            mca["coll_han_dynamic_rules_filename"] = "han.conf"
            self.files["han.conf"] = self.rules()
            for name in g.rng.sample(list(HAN_ALGORITHMS), 2):
                mca |= self.algorithm(name)
        elif self.tuning == "stack":
            self.configure_stack()
        else:
            mca["coll_sm_priority"] = g.rng.choice(["0", "5", "20", "90"])
            for name in HAN_ALGORITHMS:
                if name != "barrier" and g.chance(0.6):
                    mca[f"coll_han_{name}_low_module"] = "1"

    def configure_stack(self) -> None:
        """Other lists of components and priorities, with tuned's rules on every level."""
        g, rng = self.g, self.g.rng
        names = ["basic", "han", "libnbc", "self", "inter"]
        names += [name for name, share in (("tuned", 0.8), ("sm", 0.5)) if g.chance(share)]
        self.mca["coll"] = ",".join(rng.sample(names, len(names)))
        low, *priorities = sorted(rng.sample(range(1, 70, 4), 4))  # han's bonus makes no tie
        self.mca["coll_basic_priority"] = str(low)
        for name, priority in zip(rng.sample(["han", "tuned", "sm"], 3), priorities, strict=True):
            if name in names:
                self.mca[f"coll_{name}_priority"] = str(priority + 30 * (name == "han"))
        if "tuned" in names:
            self.mca["coll_tuned_use_dynamic_rules"] = "1"
            self.mca["coll_tuned_dynamic_rules_filename"] = "rules.conf"
            self.files["rules.conf"] = rules(g, rng.sample(list(ALGORITHMS), 8))[0]

    def rules(self) -> str:
        g, rng = self.g, self.g.rng
        names = rng.sample([*HAN_ALGORITHMS, "allgatherv"], 6)
        lines = [f"{len(names)} # collectives"]
        for name in names:
            levels = rng.sample(range(3), rng.randint(1, 3))
            lines += [rng.choice([name, str(COLLECTIVES.index(name))]), f"{len(levels)} # levels"]
            for level in levels:
                bands = [1, *sorted(rng.sample(range(2, self.ranks + 2), rng.randint(0, 2)))]
                lines.append(LEVELS[level] if self.is_5 and g.chance(0.7) else str(level))
                lines.append(f"{len(bands)} # rank bands")
                for band in bands:
                    starts = [0, *sorted(rng.sample(RULE_SIZES, rng.randint(0, 3)))]
                    lines += [f"{band} # ranks", f"{len(starts)} # bytes, component"]
                    lines += [f"{start} {self.rule_choice(name, level)}" for start in starts]
        return "\n".join(lines) + "\n"

    def rule_choice(self, name: str, level: int) -> str:
        g = self.g
        if LEVELS[level] != "global_communicator" or g.chance(0.35) and self.may_hand_over(name):
            return g.rng.choice(["basic", "basic", "tuned", "tuned", "libnbc", "sm"])
        if not self.is_5 or name not in HAN_ALGORITHMS or g.chance(0.2):
            return "han"
        algorithms = ["default", *HAN_ALGORITHMS[name]]
        number = g.rng.randrange(len(algorithms))
        return f"han @{g.rng.choice([number, algorithms[number]])}"

    def nodes(self) -> Json:
        """Mostly even nodes of several ranks, on which han does the most."""
        g, ranks = self.g, self.ranks
        even = [n for n in range(2, ranks) if ranks % n == 0]
        per_node = g.rng.choice(even) if even and g.chance(0.7) else g.rng.randint(1, ranks)
        return {"ranks_per_node": per_node, "map_by": g.rng.choice(["core", "node"])}

    def case(self) -> Json:
        g, ranks = self.g, self.ranks
        segments = dict.fromkeys(SEGMENTED, 65536)
        mca: Mca = {}
        for name in SEGMENTED if self.tuning != "defaults" else []:
            if g.chance(0.5):
                segments[name] = g.rng.choice([1, 12, 64, 100, 1000, 4096, 20000])
                mca[f"coll_han_{name}_segsize"] = str(segments[name])

        specs = {"split": self.split(), "inter": g.inter(ranks)}
        comms = g.rng.choices(["", *specs], [12, 4, 1], k=g.rng.randint(1, 3))
        steps = [self.step(comm, specs.get(comm, {}), segments) for comm in comms]
        if self.tuning in ("parameters", "sm") or self.tuning == "rules" and g.chance(0.15):
            for step in steps:
                mca |= self.choices(step)
        used = {comm: specs[comm] for comm in comms if comm}
        case = make_case(ranks, mca | self.mca, overlapped(g, steps, 0.06), **used)
        case["scenario"] |= self.nodes()
        return case | ({"files": self.files} if self.files else {})

    def split(self) -> Json:
        """A random split seldom leaves even nodes, so most follow a pattern."""
        g = self.g
        if g.chance(0.4):
            return g.split(self.ranks)
        run, colours = g.rng.randint(1, self.ranks // 2), g.rng.randint(2, 3)
        return {"split": [rank // run % colours for rank in range(self.ranks)]}

    def step(self, comm: str, spec: Json, segments: dict[str, int]) -> Json:
        g = self.g
        names = [*HAN_ALGORITHMS, *SEGMENTED]
        if comm != "inter" and g.chance(0.2):
            names = [*NESTING * 4, *COLLECTIVES]
        name = g.rng.choice(names)
        step = g.affordable_step(name, self.ranks, comm, spec, most_bytes=2_000_000)
        if name in SEGMENTED:
            fits = max(1, segments[name] // SIZES[step["datatype"]])
            if g.chance(0.4):  # on or beside the end of a segment
                extra = g.rng.choice([-1, 0, 1, g.rng.randint(1, fits)])
                step["count"] = max(1, g.rng.choice([1, 1, 2, 2, 3, 4, 5]) * fits + extra)
            step["count"] = min(step["count"], 12 * fits)
            if g.library < FIXED_IN[name]:
                avoid_crash(step, segments[name])
        elif name not in HAN_ALGORITHMS and min(segments.values()) < 1000:
            step = g.step(name, self.ranks, spec, count=g.rng.randint(1, 6))  # keeps the logs short
            step |= {"comm": comm} if comm else {}
        return step

    def algorithm(self, name: str) -> Mca:
        if not self.is_5 or name not in HAN_ALGORITHMS or self.g.chance(0.4):
            return {}
        number = self.g.rng.randint(0, len(HAN_ALGORITHMS[name]))
        return {f"coll_han_use_{name}_algorithm": str(number)}

    def choices(self, step: Json) -> Mca:
        """han's algorithm for a step, its components, and their own algorithms."""
        g, name = self.g, step["collective"]
        mca = {} if self.tuning == "rules" else self.algorithm(name)  # that job has chosen for all
        modules = ["sm", "sm", "tuned"] if self.tuning == "sm" else list(MODULES)
        for inner in [name, *g.rng.sample(list(HAN_ALGORITHMS), 2)]:
            for level in LEVELS if inner in HAN_ALGORITHMS else []:
                if g.chance(0.15) and self.may_hand_over(inner):
                    module = MODULES[g.rng.choice(modules)]
                    mca[f"coll_han_{inner}_dynamic_{level}_module"] = str(module)
            if self.tuning == "parameters" and inner in HAN_ALGORITHMS and g.chance(0.3):
                if "coll" not in self.mca:
                    mca |= forced(g, inner, g.algorithm(inner), self.ranks, step)
        return mca | nbc_forced(g, ["bcast", "reduce"], 0.2)
