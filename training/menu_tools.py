"""What the scripts that train, tune and tabulate the lines share."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from train import ROOT


def run_script(description: str, job: Callable[[Path, Path, Path], None]) -> None:
    """Reads the command line, and calls job(winnow, folder of events, scratch folder)."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--winnow", type=Path, default=ROOT / "build/winnow", help="the executable")
    parser.add_argument("--events", type=Path, help="a folder that keeps the simulated events for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        job(options.winnow, options.events or Path(folder), Path(folder))
