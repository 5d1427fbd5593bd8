#!/usr/bin/env python3
"""Prints the tables of rates and efficiencies in docs/lines.md, from events that nothing was tuned on."""

import json
import subprocess
from pathlib import Path

from menu_tools import run_script
from train import ROOT, Json, simulate

MENUS = ["hlt1_pp_default", "hlt1_pp_1mhz"]
MINIMUM_BIAS, SIGNAL = "--seed 621 -n 10000 --no-truth", "--seed 622 -n 400 --process"
# With the line that is meant for each.
PROCESSES = {
    "bs2phiphi": "TwoTrackMVA",
    "b2kpi": "TwoTrackMVA",
    "b2kstee": "TrackElectronMVA",
    "bs2mumu": "DiMuonHighMass",
    "bs2gammagamma": "Bs2GammaGamma",
    "jpsi2mumu": "DiMuonHighMass",
    "z2mumu": "SingleHighPtMuon",
    "d2kpi": "D2KPi",
    "ks2pipi": "KsToPiPi",
    "lambda2ppi": "L02PPi",
}


def summary_of(winnow: Path, menu: str, events: Path, scratch: Path) -> Json:
    sequence, path = ROOT / f"sequences/{menu}.json", scratch / "summary.json"  # no rebuild after tuning
    validate = [] if "no-truth" in events.name else ["--validate"]
    command: list[str | Path] = [winnow, "--sequence", sequence, "--mdf", events, "--summary", path, *validate]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    summary: Json = json.loads(path.read_text())
    summary["lines"]["Inclusive"] = summary["inclusive"]
    return summary


def efficiency(summary: Json, line: str) -> str:
    """Photons leave no truth record, so their decays count whether inside the acceptance or not."""
    row = summary["lines"][line]
    if "efficiency" in row:
        return f"{100 * row['efficiency']:.0f} ± {100 * row['efficiency_error']:.0f}"
    return f"{row['rate_khz'] / 300:.0f} ± {row['rate_error_khz'] / 300:.0f}"


def print_tables(winnow: Path, events: Path, scratch: Path) -> None:
    print("| Process | Decays | Its line | Default: that line | any line | 1 MHz: that line | any line |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for process, line in PROCESSES.items():
        runs = [summary_of(winnow, menu, simulate(winnow, f"{SIGNAL} {process}", events), scratch) for menu in MENUS]
        cells = " | ".join(efficiency(run, name) for run in runs for name in (f"Hlt1{line}", "Inclusive"))
        print(f"| `{process}` | {runs[0].get('signal_decays', runs[0]['events']['read'])} | {line} | {cells} |")
    default, tight = (summary_of(winnow, menu, simulate(winnow, MINIMUM_BIAS, events), scratch) for menu in MENUS)
    print("\n| ID | Line | Default, kHz | exclusive | 1 MHz, kHz | exclusive |\n|--:|---|--:|--:|--:|--:|")
    for name, row in default["lines"].items():
        rates = [run["lines"][name].get(key) for run in (default, tight) for key in ("rate_khz", "exclusive_rate_khz")]
        cells = " | ".join("" if rate is None else f"{rate:.0f}" for rate in rates)
        print(f"| {row.get('id', '')} | {name.removeprefix('Hlt1')} | {cells} |")


if __name__ == "__main__":
    run_script(__doc__, print_tables)
