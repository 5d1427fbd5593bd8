#!/usr/bin/env python3
"""Writes sequences/hlt1_pp_1mhz.json: see docs/lines.md.

Each line below has one knob and a share of the rate. One run decides a copy of each line for every setting of
its knob. Each line then gets the loosest setting within its share, and all shares are scaled together until
the menu accepts 1 MHz.
"""

import json
import subprocess
from pathlib import Path

from menu_tools import run_script
from train import ROOT, Json, simulate

N_EVENTS, INPUT_KHZ, TARGET_KHZ = 10000, 30000, 1000


def cut(name: str, variable: str, values: list[float]) -> list[Json]:
    return [{}, *({"cuts": {name: f"{variable} > {value:.6g}"}} for value in values)]


def steps(first: float, factor: float) -> list[float]:
    return [float(f"{first * factor**i:.2g}") for i in range(16)]


PRESCALE: list[Json] = [{}, *({"pre_scaler": value} for value in steps(0.6, 0.6))]
SCORES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
MUON, DIMUON = cut("min_muon_score", "muon_score", SCORES), cut("min_muon_score", "min_muon_score", SCORES)
LIFETIME = cut("min_ctau", "ctau", steps(0.07, 1.15))

# The knob, from loose to tight, and the share in kHz.
KNOBS: dict[str, tuple[list[Json], float]] = {
    "TwoTrackMVA": (cut("min_response", "response", [1 - miss for miss in steps(0.036, 0.8)]), 500),
    "TrackMVA": (cut("min_pt", "pt", steps(2800, 1.08)), 250),
    **dict.fromkeys(["D2KPi", "D2KPiAlignment"], (LIFETIME, 90)),
    **dict.fromkeys(["D2KK", "D2PiPi"], (LIFETIME, 45)),
    **dict.fromkeys(["DiMuonHighMass", "DiMuonJpsiMassAlignment", "DiMuonLowMass", "DisplacedDiMuon"], (DIMUON, 60)),
    **dict.fromkeys(["DiMuonNoIP", "LowPtDiMuon"], (DIMUON, 40)),
    "TrackMuonMVA": (MUON, 45),
    "TrackElectronMVA": (cut("min_pt", "brem_pt", steps(1500, 1.1)), 60),
    "DisplacedLeptons": (cut("min_pt", "brem_pt", steps(1100, 1.08)), 40),
    "DisplacedDielectron": (cut("min_track_pt", "min_brem_pt", steps(550, 1.1)), 30),
    "Bs2GammaGamma": (cut("min_et", "min_et", steps(2600, 1.04)), 60),
    **dict.fromkeys(["TwoTrackMVACharmXSec", "KsToPiPi", "L02PPi", "LowPtMuon"], (PRESCALE, 20)),
    **dict.fromkeys(["NVELODisplacedTrack", "NMaterialVertexSeeds", "RICH1Alignment", "RICH2Alignment"], (PRESCALE, 10)),
}


def accepting_lines(winnow: Path, events: Path, scratch: Path) -> list[set[str]]:
    """For each accepted event. The copy of line L with setting i is called L__i."""
    copies = {
        f"{line}__{i}": {"like": f"Hlt1{line}", "pre_scaler_label": f"Hlt1{line}_pre", **setting}
        for line, (settings, _) in KNOBS.items()
        for i, setting in enumerate(settings)
    }
    sequence, output = scratch / "copies.json", scratch / "selected.mdf"
    sequence.write_text(json.dumps({"include": ["hlt1_pp_default"], "algorithms": {"sel_reports": None}, "lines": copies}))
    run: list[str | Path] = [winnow, "--sequence", sequence, "--mdf", events, "--output-file", output]
    subprocess.run(run, check=True, stdout=subprocess.DEVNULL)
    listing = subprocess.check_output([winnow, "inspect", output, "--json", "--sequence", sequence], text=True)
    return [{line["name"] for line in json.loads(row)["lines"]} for row in listing.splitlines()]


def choose(accepted: list[set[str]]) -> tuple[dict[str, int], float]:
    """Each line's setting, and the rate of the menu."""
    khz = INPUT_KHZ / N_EVENTS
    rates = {
        line: [khz * sum(f"{line}__{i}" in lines for lines in accepted) for i in range(len(settings))]
        for line, (settings, _) in KNOBS.items()
    }
    untouched = {name for lines in accepted for name in lines if name.startswith("Hlt1") and name[4:] not in KNOBS}
    for percent in range(200, 0, -1):
        chosen = {
            line: next((i for i, rate in enumerate(rates[line]) if rate <= share * percent / 100), len(settings) - 1)
            for line, (settings, share) in KNOBS.items()
        }
        menu = untouched | {f"{line}__{i}" for line, i in chosen.items()}
        total = khz * sum(not menu.isdisjoint(lines) for lines in accepted)
        if total <= TARGET_KHZ:
            return chosen, total
    raise SystemExit(f"tune_menu.py: the tightest settings still pass {total:.0f} kHz; give more lines a knob")


def tune(winnow: Path, events: Path, scratch: Path) -> None:
    sample = simulate(winnow, f"--seed 611 -n {N_EVENTS} --no-truth", events)
    chosen, total = choose(accepting_lines(winnow, sample, scratch))
    rows = ",\n".join(f'    "Hlt1{line}": {json.dumps(KNOBS[line][0][i])}' for line, i in chosen.items() if i > 0)
    path = ROOT / "sequences/hlt1_pp_1mhz.json"
    path.write_text(
        '{\n  "version": 1,\n  "description": "The full trigger, tightened to accept 1 MHz of 30 by training/tune_menu.py",\n'
        '  "include": ["hlt1_pp_default"],\n  "algorithms": {"hadron_vertex": {"model": "built_in"}},\n'
        f'  "lines": {{\n{rows}\n  }}\n}}\n'
    )
    print(f"wrote {path}, which accepts {total:.0f} kHz of the events that it was tuned on")


if __name__ == "__main__":
    run_script(__doc__, tune)
