"""The group of cases for priorities, include and exclude lists, and ties."""

from collections.abc import Iterator

from generator import Generator, make_case
from vocabulary import COLLECTIVES, SM, Json, Mca


def group_selection(g: Generator) -> Iterator[Json]:
    def config(coll: str | None = None, **priorities: int) -> Mca:
        mca = {f"coll_{name}_priority": str(p) for name, p in priorities.items()}
        return ({"coll": coll} if coll else {}) | mca

    every = "self,basic,sm,tuned,libnbc"
    configs = g.some([
        config(), config(every), config("libnbc,basic"), config("basic,tuned,libnbc"),
        config("sm,basic,libnbc"), config("^tuned"), config("^self"), config("^tuned,self,sm"),
        config("^tuned", sm=11), config("^sm", sm=100), config(sm=100), config(sm=20),
        config(sm=31), config(tuned=0), config(tuned=-1), config(tuned=9), config(basic=31),
        config(basic=76), config(self=0), config(self=-1), config(tuned=-1, sm=-1),
        config(every, basic=0, sm=-1, tuned=-5), config(every, basic=0, sm=1, tuned=-1),
        config(every, basic=99, sm=1000), config(every, basic=50, sm=40, tuned=45),
        config(every, basic=30), config("libnbc,tuned,sm,basic,self", basic=30),
        config(every, sm=30), config("libnbc,tuned,sm,basic,self", sm=30),
        config(every, sm=10, tuned=-1), config(every, self=10), config(every, basic=0, tuned=0),
        config(every, sm=200, tuned=100), config(every, sm=100, tuned=200),
        config(every, basic=500, tuned=101, self=100),
    ])  # fmt: skip
    for _ in g.times(14):
        names = ["basic", *g.rng.sample(["self", "sm", "tuned"], g.rng.randint(2, 3))]
        chosen = dict(zip(names, g.rng.sample(range(-10, 100), len(names)), strict=True))
        chosen["basic"] = abs(chosen["basic"]) // 2
        g.rng.shuffle(names)
        configs.append(config(",".join([*names, "libnbc"]), **chosen))

    for mca in configs:
        ranks = g.sizes(3, 11, pick=1)[0]
        loner = g.rng.randrange(ranks)
        specs: list[Json] = [{}, {"split": [int(r == loner) for r in range(ranks)]}]
        if not mca.get("coll", "^").startswith("^"):  # otherwise coll/inter would serve
            specs.append(g.inter(ranks))
        for spec in specs:
            names = COLLECTIVES if "inter" not in spec else [*SM, "allgather", "alltoallv"]
            steps = [
                g.step(name, ranks, spec, count=3, in_place=False, datatype="float32", op="sum")
                for name in names
            ]
            if "split" in spec:  # basic may serve the lone rank, and its exscan would crash
                steps[names.index("exscan")]["count"] = 0
            case = make_case(ranks, mca, steps, **({"c": spec} if spec else {}))
            yield case | ({"tie": True} if has_tie(mca) else {})


def has_tie(mca: Mca) -> bool:
    """Whether two components that can serve one communicator have the same priority."""
    listed = mca.get("coll", "^")
    names = listed.lstrip("^").split(",")
    priority = {
        name: min(100, int(mca.get(f"coll_{name}_priority", default)))
        for name, default in {"basic": 10, "tuned": 30, "sm": 0, "self": 75}.items()
        if (name in names) != listed.startswith("^")
    }
    rivals = [("basic", "self"), ("basic", "sm"), ("basic", "tuned"), ("sm", "tuned")]
    return any(priority.get(a, -1) == priority.get(b, -2) >= 0 for a, b in rivals)
