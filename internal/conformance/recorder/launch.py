"""Runs cases through Open MPI, on this machine only, and merges the ranks' logs."""

import json
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from installation import Installation
from plans import calls, footprint, nodes_of, scenario_lines, words
from vocabulary import DEFAULT_LIBRARY, Json, Mca

Outcome = list[Json] | str  # one record per call, or what went wrong

COMPONENTS = {"self", "basic", "sm", "tuned", "inter", "han", "libnbc"}

# Integer parameters that a running job may change, which saves one launch per case.
LATE = re.compile(
    r"coll_tuned_(?!allgatherv)\w+_algorithm\w*|coll_libnbc_\w+_(algorithm|radix)"
    r"|coll_han_\w+_(segsize|algorithm|dynamic_\w+_module)"
)


def patience(case: Json) -> int:
    """Seconds after which a case is taken to hang."""
    ranks, steps = case["scenario"]["ranks"], calls(case["scenario"])
    return int(20 + ranks // 2 + sum(footprint(s, ranks) for s in steps) // 5_000_000)


@dataclass
class Recorder:
    workdir: Path
    openmpi: Installation
    set_at_run_time: bool = True  # when false, every parameter goes on the command line

    def __post_init__(self) -> None:
        self.openmpi.build_recorder(self.workdir / "recorder")

    def finished(self, case: Json, outcome: Outcome) -> Json:
        """The case as a recording, which names its library unless that is the default."""
        scenario = {key: value for key, value in case["scenario"].items() if key != "library"}
        if self.openmpi.library != DEFAULT_LIBRARY:
            scenario["library"] = self.openmpi.library
        if isinstance(outcome, str):
            return case | {"scenario": scenario, "fault": outcome}
        return case | {"scenario": scenario, "expect": {"steps": outcome}}

    def split_mca(self, case: Json) -> tuple[Mca, Mca]:
        """The parameters given to mpirun, and those set just before the case."""
        mca = case["scenario"].get("mca", {})
        late = {
            name: value
            for name, value in mca.items()
            if self.set_at_run_time and LATE.fullmatch(name) and value.isdigit()
            # Once set, even to 0, han's choice of algorithm overrides its rules file for good.
            if not (name.startswith("coll_han_use") and "coll_han_dynamic_rules_filename" in mca)
        }
        early = {name: value for name, value in mca.items() if name not in late}
        if early.get("coll", "^").startswith("^"):
            # Builds for GPUs wrap the reductions in coll/cuda, which hides who serves them.
            early["coll"] = f"{early['coll']},cuda" if "coll" in early else "^cuda"
        return early, late

    def job_of(self, case: Json) -> str:
        """Equal for the cases that one mpirun can run."""
        job = [case["scenario"]["ranks"], self.split_mca(case)[0], case.get("files")]
        return json.dumps(job, sort_keys=True)

    def plan(self, case: Json, rank: int) -> str:
        nodes = nodes_of(case["scenario"])
        lines = [f"case {patience(case)} {words(nodes)}"]
        lines += [f"set {name} {value}" for name, value in self.split_mca(case)[1].items()]
        lines += scenario_lines(case["scenario"], rank, rehearse=self.openmpi.is_5 or any(nodes))
        return "\n".join([*lines, "end\n"])

    def launch(self, cases: list[Json], flags: Sequence[str]) -> list[Outcome]:
        """One mpirun. Stops early, with a last entry saying why, if the job dies."""
        ranks = cases[0]["scenario"]["ranks"]
        with tempfile.TemporaryDirectory(dir=self.workdir) as name:
            job = Path(name)
            for file, text in cases[0].get("files", {}).items():
                (job / file).write_text(text)
            for rank in range(ranks):
                (job / f"plan.{rank}").write_text("".join(self.plan(c, rank) for c in cases))
                (job / f"log.{rank}").touch()
            command = ["nice", "timeout", "-k", "5", str(180 + 5 * len(cases))]
            command += [*self.openmpi.mpirun(job), *flags]
            for parameter, value in self.split_mca(cases[0])[0].items():
                command += ["--mca", parameter, value]
            command += ["-n", str(ranks), str(self.workdir / "recorder"), name]
            run = subprocess.run(
                command,
                cwd=job,
                env=self.openmpi.environment | {"TMPDIR": name},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
            logs = [(job / f"log.{rank}").read_text().split("end\n") for rank in range(ranks)]

        done = min(map(len, logs)) - 1
        outcomes = [merge([log[i] for log in logs]) for i in range(done)]
        if done < len(cases):
            text = "".join(log[done] for log in logs) + (run.stdout + run.stderr).decode("latin1")
            why = re.search(r'returned MPI_[^"]*|on signal \d+ \(.*\)|MPI_Init|recorder: .*', text)
            outcomes.append(f"stopped: {why[0] if why else ending(run.returncode)}")
        return outcomes

    def run(self, cases: list[Json], flags: Sequence[str] = ()) -> list[Outcome]:
        """Runs cases that share a command line.

        A case is blamed for a job's death only if it was the first in that job.
        """
        if len(set(map(self.job_of, cases))) > 1:
            raise ValueError("the cases of one job need different command lines")
        outcomes: list[Outcome] = []
        while len(outcomes) < len(cases):
            more = self.launch(cases[len(outcomes) :], flags)
            if len(more) > 1 and isinstance(more[-1], str) and more[-1].startswith("stopped"):
                name = cases[len(outcomes) + len(more) - 1].get("id")
                print(f"retrying {name}, which {more.pop()}", file=sys.stderr)
            outcomes += more
        return outcomes

    def record(self, cases: list[Json]) -> list[Outcome]:
        """Runs every case twice: the second time in reverse order and without op/avx."""
        batches = defaultdict(list)
        for i, case in enumerate(cases):
            batches[self.job_of(case)].append(i)
        outcomes: dict[int, Outcome] = {}
        for batch in batches.values():
            outcomes.update(zip(batch, self.run([cases[i] for i in batch]), strict=True))
            again = [i for i in reversed(batch) if not isinstance(outcomes[i], str)]
            repeats = self.run([cases[i] for i in again], ["--mca", "op", "^avx"])
            for i, repeat in zip(again, repeats, strict=True):
                if repeat != outcomes[i]:
                    outcomes[i] = "the two runs differ"
        return [outcomes[i] for i in range(len(cases))]


def ending(status: int) -> str:
    """5.0's mpirun may name a rank's signal only in its own exit status."""
    if status - 128 in signal.valid_signals():
        return f"on signal {status - 128} ({signal.strsignal(status - 128)})"
    return f"exit status {status}"


def merge(logs: list[str]) -> Outcome:
    """Turns one case's per-rank logs into one record per call, in the order of the steps."""
    steps = []
    by_rank = [sorted(map(json.loads, log.splitlines()), key=itemgetter("step")) for log in logs]
    for rows in zip(*by_rank, strict=True):
        components = [row["component"] for row in rows]
        step: Json = {"component": components[0]}
        if len(set(components)) > 1:
            step["components"] = components
        step["ordered"] = not any("overlapped" in row for row in rows)
        step |= {key: [row.get(key) for row in rows] for key in ("sends", "recvs", "crc32")}
        step |= {key: value for key, value in rows[0].items() if key.startswith("segment")}
        if not step["ordered"]:
            step |= {key: [sorted(row) for row in step[key]] for key in ("sends", "recvs")}
        if any("wrong" in row for row in rows):
            step["check"] = "wrong"
        for row in rows:
            if "fault" in row:
                return str(row["fault"])
        if not set(components) <= COMPONENTS:
            return "served by a component that collsim lacks"
        if not balanced(step):
            return "sends and receives do not pair up"
        steps.append(step)
    return steps


def balanced(step: Json) -> bool:
    arrivals = Counter(peer for sends in step["sends"] for peer, _ in sends)
    return all(arrivals[rank] == len(recvs) for rank, recvs in enumerate(step["recvs"]))
