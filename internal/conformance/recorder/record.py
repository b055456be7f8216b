#!/usr/bin/env python3
"""Generates scenarios and records what Open MPI does with them. See docs/conformance.md."""

import argparse
import gzip
import hashlib
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import groups_basic
import groups_selection
import groups_sm
import groups_tuned
from fresh import fresh_job, kinds_named
from fresh_han import group_han
from fresh_nbc import group_in_flight
from generator import Generator
from installation import Installation, why_no_private_network
from launch import Recorder
from plans import calls
from vocabulary import LIBRARY_5, Json, compact

GROUPS: dict[str, Callable[[Generator], Iterator[Json]]] = {
    "self": groups_basic.group_self,
    "basic": groups_basic.group_basic,
    "basic_inter": groups_basic.group_basic_inter,
    "basic_neighbor": groups_basic.group_basic_neighbor,
    "inter": groups_basic.group_inter,
    "sm": groups_sm.group_sm,
    "selection": groups_selection.group_selection,
    "tuned_forced": groups_tuned.group_tuned_forced,
    "tuned_fixed": groups_tuned.group_tuned_fixed,
    "tuned_rules": groups_tuned.group_tuned_rules,
    "han": group_han,
    "in_flight": group_in_flight,
}


def named(group: str, case: Json) -> Json:
    """The case with an id made from its content."""
    names = {step["collective"] for step in calls(case["scenario"])}
    label = names.pop() if len(names) == 1 else "mixed"
    digest = hashlib.sha256(compact(case).encode()).hexdigest()[:8]
    return {"id": f"{group}/{label}-n{case['scenario']['ranks']}-{digest}"} | case


def generate(group: str, args: argparse.Namespace) -> list[Json]:
    """The group's distinct cases."""
    rng = random.Random(f"{args.seed}/{group}")
    generator = Generator(rng, args.ranks, args.scale, library=args.openmpi.library)
    cases = (named(group, case) for case in GROUPS[group](generator))
    return list({case["id"]: case for case in cases}.values())


def write_corpus(args: argparse.Namespace, workdir: Path) -> None:
    recorder = Recorder(workdir, args.openmpi)
    args.out.mkdir(parents=True, exist_ok=True)
    for group in args.groups:
        cases = generate(group, args)
        results = list(map(recorder.finished, cases, recorder.record(cases)))
        kept = [case for case in results if "expect" in case]
        text = "".join(compact(case) + "\n" for case in kept)
        (args.out / f"{group}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        faults = [case for case in results if "fault" in case]
        for case in faults:
            print(compact(case), flush=True)
        reasons = dict(Counter(case["fault"] for case in faults))
        print(f"{group}: kept {len(kept)}, left out {reasons}", file=sys.stderr, flush=True)


def replay(args: argparse.Namespace, workdir: Path) -> None:
    recorder = Recorder(workdir, args.openmpi, set_at_run_time=False)
    for line in sys.stdin:
        case = {k: v for k, v in json.loads(line).items() if k not in ("expect", "fault")}
        library = case["scenario"].get("library", args.openmpi.library)
        if (library == LIBRARY_5) != args.openmpi.is_5:
            raise ValueError(f"the scenario is for {library}: give its folder with --openmpi")
        print(compact(recorder.finished(case, recorder.run([case])[0])), flush=True)


def record_fresh(args: argparse.Namespace, workdir: Path) -> None:
    recorder = Recorder(workdir, args.openmpi)
    kinds = kinds_named(args.kinds)
    for job in range(args.jobs or len(kinds)):
        kind, rng = kinds[job % len(kinds)], random.Random(f"{args.seed}/{job}")
        cases = fresh_job(rng, args.openmpi.library, kind, args.ranks)
        cases = [named(f"{kind}.{args.seed}.{job}", case) for case in cases]
        for case, outcome in zip(cases, recorder.run(cases), strict=True):
            print(compact(recorder.finished(case, outcome)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--openmpi", type=Path, help="the folder of Open MPI 4.1 or 5.0")
    commands = parser.add_subparsers(required=True)
    corpus = commands.add_parser("corpus", help="record a corpus; print the cases left out")
    corpus.add_argument("--out", type=Path, required=True)
    corpus.add_argument("--groups", nargs="+", choices=list(GROUPS), default=list(GROUPS))
    corpus.add_argument("--seed", type=int, default=1)
    corpus.add_argument(
        "--ranks", type=int, nargs="+", default=[*range(1, 10), 12, 13, 16, 17, 32, 64]
    )
    corpus.add_argument("--scale", type=float, default=1.0, help="multiplies the number of cases")
    corpus.set_defaults(command=write_corpus)
    commands.add_parser("replay", help="record the cases on standard input").set_defaults(
        command=replay
    )
    fresh = commands.add_parser("fresh", help="record random cases; print them all")
    fresh.add_argument("--seed", type=int, required=True)
    fresh.add_argument("--jobs", type=int, default=0, help="runs of mpirun; 0 is one of each kind")
    fresh.add_argument("--kinds", default="", help="only these kinds of job, such as han,nbc")
    fresh.add_argument("--ranks", type=int, default=0, help="of every job; 0 is a random number")
    fresh.set_defaults(command=record_fresh)
    args = parser.parse_args()
    if reason := why_no_private_network():
        sys.exit(f"record.py: Open MPI runs only in a private network, which is refused: {reason}")
    try:
        args.openmpi = Installation(args.openmpi)
        with tempfile.TemporaryDirectory(prefix="record-") as workdir:
            args.command(args, Path(workdir))
    except (OSError, ValueError) as error:
        sys.exit(f"record.py: {error}")


if __name__ == "__main__":
    main()
