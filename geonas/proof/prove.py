"""Checking every architecture on the real network, without listing them. See docs/lemma.md."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import TYPE_CHECKING

from geonas.base import limits
from geonas.base.checks import finite, seed_or_draw, whole
from geonas.base.errors import InputError, quote
from geonas.base.sharing import can_be_sent
from geonas.base.workers import Progress, count_workers
from geonas.network.placement import check_size
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_faces
from geonas.proof.decomposition.box import HIGHER_COUNTS, saturating_count
from geonas.proof.results import Proof

if TYPE_CHECKING:
    from geonas.network.classifier import Network

_AUDITS = 100
_AUDITS_WITH_EDIT = 500  # an edit can do what no test of the parts would notice


def prove(
    problem: Problem,
    *,
    hidden: Iterable[float] | None = None,
    edit: Callable[["Network"], object] | None = None,
    max_count: int | None = None,
    audits: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Proof:
    """Check every architecture under the paper placement, as `geonas validate --all` does.

    On Mcc the claim is Lemma 3.2. On any other problem it is that the score is a sum over cells.
    Each cell's torch module is run on the probes for all its counts, and the hidden layer on every
    pattern of the cells that can fire on a face. The score follows as a sum of terms, which only
    then meet the formula.

    Args:
        problem: `Mcc` or any other `Problem` that has faces.
        hidden: (below, above, bias), for h_i = below·c_{i−1} + c_i + above·c_{i+1} with the bias
            on h_M. The paper has (0.5, 0.4, 0.1).
        edit: a function that changes, in place, the network that `build_network` gives for each
            architecture. It may set weights, add hooks or replace modules. Every choice of counts
            is then built, which takes minutes at M = 24, r = 10, and the result lists what had to
            be assumed about the edit. Prefer `hidden` where it serves.
        max_count: the highest count of a type in a cell. By default it is one more than a cell can
            seat, 2r + 1 on Mcc.
        audits: how many whole networks to hold against the parts: by default 100, or 500 with an
            edit. If there are no more architectures than this, all are built.
        seed: for the audit. By default one is drawn.
        workers: the most processes to use; by default all cores. It changes no result.
        progress: called with the work done and the work in all.

    Returns:
        A proof, or a counterexample that was confirmed by building it.

    Raises:
        InputError: if an edit splits a face, or ties a cell or the hidden layer to other cells'
            counts, and no counterexample turns up. Nothing can then be claimed either way.

    >>> from geonas import Mcc
    >>> result = prove(Mcc(3, 2), audits=10)
    >>> result.proved, result.checked, result.higher_counts
    (True, 46656, True)
    >>> print(prove(Mcc(3, 2), hidden=(0.4, 0.5, 0.1), audits=10).examples[0].architecture)
    {(0,3,0),(1,0,0)}
    """
    problem = need_faces(problem, "A proof", "Measure one network with evaluate")
    max_count = check_box(problem, max_count)
    if edit is not None and not callable(edit):
        raise InputError(f"edit must be a function of a network, not {quote(edit)}")
    weights = None if hidden is None else _check_hidden(hidden)
    if audits is None:
        audits = _AUDITS if edit is None else _AUDITS_WITH_EDIT
    audits = whole("audits", audits, 1)
    limits.PROOF_AUDITS.check(audits * (problem.classes - 1))
    seed = seed_or_draw(seed)
    workers = count_workers(workers)
    if edit is not None and not can_be_sent(edit):
        workers = 1

    # These import torch, so they wait until nothing is left to refuse.
    from geonas.proof.decomposition.family import NetworkFamily
    from geonas.proof.run import ProofRun

    family = NetworkFamily(problem, weights, edit)
    return ProofRun(family, max_count, audits, seed).run(workers, progress)


def check_box(problem: Problem, max_count: int | None) -> int:
    """The highest count that a proof goes through, if the proof is within the limits."""
    limits.PROOF_CLASSES.check(problem.classes)
    check_size(problem)
    max_count = saturating_count(problem) if max_count is None else whole("max_count", max_count)
    cells = problem.classes - 1
    choices = (max_count + 1) ** 3
    advice = "Lower --max-count, or on Mcc check a sample with --random 1000"
    limits.PROOF_CHOICES.check(choices, advice)
    limits.PROOF_WORK.check(cells * choices * problem.n, advice)
    check_size(problem, blocks=cells * 3 * HIGHER_COUNTS * max_count)  # the largest audit
    return max_count


def _check_hidden(hidden: Iterable[float]) -> tuple[float, float, float]:
    is_ordered = isinstance(hidden, Iterable) and not isinstance(hidden, str | Set | Mapping)
    values = list(hidden) if is_ordered else []
    if len(values) != 3:
        raise InputError(
            "hidden must be three numbers, the weights of the cells below and above and the bias, "
            f"as in (0.5, 0.4, 0.1), not {quote(hidden)}"
        )
    below, above, bias = (finite("each of hidden", value) for value in values)
    return below, above, bias
