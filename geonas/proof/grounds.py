"""The sentences in which a proof says what it rests on, and what it assumes."""

from geonas.problem.mcc import Mcc
from geonas.proof.decomposition.decompose import Decomposition
from geonas.proof.decomposition.family import SAMPLES_PER_FACE, NetworkFamily


def grounds(
    family: NetworkFamily, found: Decomposition, max_count: int, covers_higher_counts: bool
) -> list[str]:
    """The measurements and arguments behind a result."""
    is_edited = family.edit is not None
    sentences = []
    if not found.opaque:
        sentences.append("Polygons: no block splits a face, so one probe judges each exactly.")
    case = "choice of its counts, in an edited network" if is_edited else "distinct placement"
    sentences += [
        f"{found.precision} forward passes of each cell on the {2 * family.problem.n:,} probes, "
        f"for each {case}: {found.cell_runs:,} in all.",
        f"The hidden layer and softmax on all {found.patterns:,} patterns of the cells that can "
        f"fire on a face, at most {found.terms.wiring.most_cells} at a time; then integer "
        "arithmetic.",
        f"An audit: {len(found.audited):,} whole networks match their parts on every face.",
    ]
    if not is_edited:
        sentences.append("A cell is an OR of its blocks, so doubling one changes nothing.")
    if covers_higher_counts:
        unmoved = "no seat"
        if isinstance(family.problem, Mcc):
            unmoved += " and no term of the formula"
        sentences.append(
            f"Counts above {max_count} only double blocks: interval arithmetic shows that they "
            f"move {unmoved}."
        )
    return sentences


def assumptions(
    family: NetworkFamily, found: Decomposition, max_count: int, built_every_network: bool
) -> list[str]:
    """A sentence for each of a proof's premises that was only tested on a sample."""
    sentences = []
    if family.edit is not None and not built_every_network:
        sentences.append(
            "The edit changes a cell by that cell's own counts alone, and the hidden layer "
            f"always alike. {(max_count + 1) ** 3:,} networks and the audit bear that out, but "
            "an edit can single out an architecture that was not built."
        )
    if found.opaque:
        sentences.append(
            "The edit's hooks or modules split no face. Polygons cannot see into them; in each "
            f"audited network, {SAMPLES_PER_FACE} random points a face went with its probe."
        )
    return sentences
