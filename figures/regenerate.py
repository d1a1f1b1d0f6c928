"""Regenerates everything in this folder: `python figures/regenerate.py`.

It takes about 35 minutes on two cores, and needs the `test` extra and Chromium. Name parts to
redo only those. The NAS-Bench-Macro figure also needs `--macro FILE`; see docs/hitting-times.md.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import gallery
import gsemo_study
import labelling_study
import lemma_study
import population_study
import rate_study
import runtime_study
import screenshot
import validation_study

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--macro", type=Path, help="nas-bench-macro_cifar10.json")
    arguments = parser.parse_args()
    parts = {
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
        "hitting": partial(runtime_study.hitting, macro=arguments.macro),
        "rates": rate_study.rates,
        "populations": population_study.populations,
        "validation": validation_study.validation,
        "gsemo": gsemo_study.gsemo,
        "reach": gsemo_study.reach,
        "shifts": labelling_study.shifts,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part {', '.join(unknown)}. The parts are {', '.join(parts)}")
    for name in arguments.parts or parts:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](HERE, Path(scratch))


if __name__ == "__main__":
    main()
