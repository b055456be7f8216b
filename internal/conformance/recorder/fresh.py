"""The kinds of job that fresh random cases come in. The cases of a job share a command line."""

import random
from collections.abc import Callable
from functools import partial

from fresh_flat import flat_job
from fresh_han import han_job
from fresh_nbc import nbc_job
from generator import Generator
from vocabulary import Json

FLAT_RANKS = [2, 3, 4, 5, 6, 7, 8, 10, 10, 11, 11, 14, 14, 15, 15, 16, 18, 19, 19, 24, 33]
HAN_RANKS = [4, 5, 6, 6, 7, 8, 8, 9, 10, 12, 12, 12, 15, 16, 18, 20, 24]

# Jobs take these in turn, so that a short run meets them all.
KINDS: dict[str, Callable[[Generator, int], list[Json]]] = {
    "tuned-forced": partial(flat_job, "tuned inter self", "forced"),
    "sm-over-tuned": partial(flat_job, "tuned sm inter self", "forced"),
    "tuned-defaults": partial(flat_job, "tuned inter self", "defaults"),
    "tuned-rules": partial(flat_job, "tuned inter self", "rules"),
    "basic": partial(flat_job, "self", "defaults"),
    "tuned-without-self": partial(flat_job, "tuned inter", "forced"),
    "sm": partial(flat_job, "sm inter self", "defaults"),
    "sm-under-tuned": partial(flat_job, "sm tuned self", "forced"),
    "nbc": nbc_job,
    "han-defaults": partial(han_job, "defaults"),
    "han-parameters": partial(han_job, "parameters"),
    "han-rules": partial(han_job, "rules"),
    "han-stack": partial(han_job, "stack"),
    "han-sm": partial(han_job, "sm"),
}


def kinds_named(prefixes: str) -> list[str]:
    """The kinds whose names start with any of these words, which commas separate."""
    for prefix in prefixes.split(","):
        if not any(kind.startswith(prefix) for kind in KINDS):
            raise ValueError(f"no kind of job is called {prefix}; there are {', '.join(KINDS)}")
    return [kind for kind in KINDS if kind.startswith(tuple(prefixes.split(",")))]


def fresh_job(rng: random.Random, library: str, kind: str, ranks: int) -> list[Json]:
    """With 0 ranks, the job has a random number of them."""
    g = Generator(rng, HAN_RANKS if kind.startswith("han") else FLAT_RANKS, 1.0, library=library)
    return KINDS[kind](g, ranks or rng.choice(g.rank_counts))
