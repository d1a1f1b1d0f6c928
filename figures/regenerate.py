"""Regenerates everything in this folder: `python figures/regenerate.py`.

It takes most of an hour, and needs the `test` extra and Chromium. Name parts to redo only
those. The NAS-Bench-Macro figure also needs `--macro FILE`; see docs/hitting-times.md.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cap_study
import control_study
import gallery
import generalisation_study
import gsemo_study
import labelling_study
import lemma_study
import oracle_study
import population_study
import rate_study
import runtime_study
import screenshot
import shapes_study
import success_study
import validation_study

HERE = Path(__file__).parent


def studies(macro: Path | None = None) -> dict[str, Callable[[Path, Path], None]]:
    """Each part by its name. It takes the folder for its results, and one for scratch files."""
    return {
        "views": gallery.views,
        "explorer": screenshot.explorer,
        "claims": lemma_study.claims,
        "proofs": lemma_study.proofs,
        "weights": lemma_study.weights,
        "parity": lemma_study.parity,
        "training": lemma_study.training,
        "fitted": lemma_study.fitted_runtimes,
        "paper": runtime_study.paper,
        "theorems": runtime_study.theorems,
        "hitting": partial(runtime_study.hitting, macro=macro),
        "rates": rate_study.rates,
        "caps": cap_study.caps,
        "redraws": cap_study.redraws,
        "skips": cap_study.skips,
        "aging": control_study.aging,
        "controls": control_study.controls,
        "populations": population_study.populations,
        "validation": validation_study.validation,
        "success": success_study.success,
        "oracle": oracle_study.oracle,
        "oracle-late": oracle_study.last_faces,
        "oracle-rates": oracle_study.rates,
        "oracle-high-rates": oracle_study.high_rates,
        "oracle-nonempty": oracle_study.nonempty_rates,
        "oracle-training": oracle_study.training,
        "oracle-last-cell": oracle_study.training_with_last_cell,
        "oracle-stuck": oracle_study.stuck,
        "shapes": shapes_study.shapes,
        "generalisation": generalisation_study.generalisation,
        "growing": shapes_study.growing,
        "gsemo": gsemo_study.gsemo,
        "reach": gsemo_study.reach,
        "shifts": labelling_study.shifts,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(studies()))
    parser.add_argument("--macro", type=Path, help="nas-bench-macro_cifar10.json")
    arguments = parser.parse_args()
    parts = studies(arguments.macro)
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part {', '.join(unknown)}. The parts are {', '.join(parts)}")
    for name in arguments.parts or parts:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](HERE, Path(scratch))


if __name__ == "__main__":
    main()
