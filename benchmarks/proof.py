"""How long checking Lemma 3.2 takes: `python benchmarks/proof.py`. It takes about three minutes.

Each line is a whole command, with its imports. Options are passed on, as in `--workers 1`. With
`--against FOLDER`, the listings also run with the geonas in that folder, such as an older release.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROOF = "-M 24 -r 10 --all"
SAMPLE = "-M 24 -r 10 --random 1000"
BOX = "-M 3 -r 2"


def seconds(line: str, source: Path, options: list[str]) -> float:
    """Print and return the wall time of `geonas validate` from the folder `source`."""
    command = [sys.executable, "-m", "geonas", "validate", *line.split(), "--seed", "1", *options]
    environment = os.environ | {"PYTHONPATH": str(source.resolve())}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=folder, env=environment)
    taken = time.perf_counter() - start
    print(f"validate {line:<28}{taken:7.1f} s   {source}", flush=True)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="a folder that holds another geonas package")
    arguments, options = parser.parse_known_args()
    here = Path(__file__).parents[1]
    now = {line: seconds(line, here, options) for line in (PROOF, SAMPLE, BOX)}
    print(f"--all / --random 1000: {now[PROOF] / now[SAMPLE]:.2f}")
    if arguments.against is not None:
        other = {line: seconds(line, arguments.against, options) for line in (SAMPLE, BOX)}
        print(f"--all / the other's --random 1000: {now[PROOF] / other[SAMPLE]:.2f}")
        print(f"the other's listing / this one's: {other[BOX] / now[BOX]:.2f}")


if __name__ == "__main__":
    main()
