#!/usr/bin/env python3
"""Trains the built-in two-track network on simulation: see docs/lines.md.

The network has the layout of Allen's. Its output is then shifted and stretched until the two lines that cut on
it accept as many minimum-bias events as they do in Allen: 3 % for Hlt1TwoTrackMVA and 18.6 % for the charm line.
"""

import subprocess
from itertools import pairwise
from pathlib import Path

from menu_tools import run_script
from train import ROOT, Array, Layers, logistic, sample

# isort: split
import numpy as np

MINIMUM_BIAS, EVENTS_EACH = ["--seed 601 -n 2500", "--seed 602 -n 2500 --polarity up"], 2500
SIGNALS = [f"--seed {603 + i} -n 300 --process {p}" for i, p in enumerate(["bs2phiphi", "b2kstee", "b2kpi", "d2kpi"])]
INPUTS = {"vertices": "hadron_vertex.candidates", "n_vertices": "hadron_vertex.n_candidates"}
RECIPE = {
    "sequence": {"include": ["hlt1_pp_default"], "algorithms": {"two_track_sampler": {"inputs": INPUTS}}},
    "sampler": "two_track_sampler",
}
WIDTHS, SLOPE, RISING = [4, 16, 16, 1], 2.0, np.array([1, 1, 0, 1])
THRESHOLD, ACCEPTED, CHARM_ACCEPTED, STEPS, BATCH = 0.9569, 0.03, 0.186, 6000, 256


def swap_pairs(values: Array, swapped: Array) -> Array:
    pairs = values.reshape(len(values), -1, 2)
    return np.where(swapped[..., None], pairs[..., ::-1], pairs).reshape(values.shape)


def forward(layers: Layers, inputs: Array) -> tuple[Array, list[Array], list[Array]]:
    """Gives the log odds, each layer's inputs, and which pairs each hidden layer swapped."""
    values, swaps = [inputs], []
    for layer in layers[:-1]:
        sums = values[-1] @ layer[:, 1:].T + layer[:, 0]
        swaps.append(sums[:, 0::2] > sums[:, 1::2])
        values.append(swap_pairs(sums, swaps[-1]))
    return values[-1] @ layers[-1][0, 1:] + layers[-1][0, 0] + SLOPE * inputs @ RISING, values, swaps


def gradients(layers: Layers, inputs: Array, targets: Array) -> Layers:
    log_odds, values, swaps = forward(layers, inputs)
    slopes, result = (logistic(log_odds) - targets)[:, None] / len(inputs), []
    for layer, before in zip(layers[::-1], values[::-1]):
        result.append(np.column_stack([slopes.sum(axis=0), slopes.T @ before]))
        slopes = swap_pairs(slopes @ layer[:, 1:], swaps.pop()) if swaps else slopes
    return result[::-1]


def bound(layers: Layers) -> None:
    """Keeps the layers' slope along any input below SLOPE, so that the added term always wins."""
    limit = SLOPE ** (1 / len(layers))
    layers[0][:, 1:] = np.clip(layers[0][:, 1:], -limit, limit)
    for layer in layers[1:]:
        layer[:, 1:] /= np.maximum(np.abs(layer[:, 1:]).sum(axis=1, keepdims=True) / limit, 1)


def fit(signal: Array, background: Array) -> Layers:
    """Adam on batches that are half signal, about the inputs' mean."""
    random, centre = np.random.default_rng(1), background.mean(axis=0)
    layers = [random.normal(0, 1 / n_in, (n_out, n_in + 1)) for n_in, n_out in pairwise(WIDTHS)]
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    targets = np.repeat([1.0, 0.0], BATCH // 2)
    for step in range(1, STEPS + 1):
        inputs = np.concatenate([rows[random.integers(len(rows), size=BATCH // 2)] for rows in (signal, background)])
        rate = 0.02 * (1 - step / STEPS) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for layer, slope, mean, square in zip(layers, gradients(layers, inputs - centre, targets), means, squares):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            layer -= rate * mean / (np.sqrt(square).mean(axis=1, keepdims=True) + 1e-8)
        bound(layers)
    layers[0][:, 0] -= layers[0][:, 1:] @ centre
    layers[-1][0, 0] -= SLOPE * centre @ RISING
    return layers


def read_vertices(winnow: Path, options: str, events: Path, scratch: Path) -> dict[str, Array]:
    """Those that the lines might accept, and whether each passes Hlt1TwoTrackMVA's other cuts."""
    names, rows = sample(winnow, RECIPE, options, events, scratch)
    rows = rows[np.lexsort(rows.T)].astype(np.float64)
    rows = rows[(rows[:, names.index("doca")] < 0.2) & (rows[:, names.index("chi2")] < 20)]
    of = dict(zip(names, rows.T))
    passes = (of["pt"] > 1000) & (of["eta"] > 2) & (of["eta"] < 5) & (of["m_corrected"] > 1000)
    is_charm = (of["min_pt"] > 250) & (of["min_p"] > 2000) & (of["min_m_kpi"] < 1964.83)
    charm_cut = np.where(is_charm, np.where(of["pt"] < 1500, 0.7, 0.92385), np.inf)
    return {"inputs": rows[:, :4], "passes": passes, "charm_cut": charm_cut, "event": of["event"], "is_heavy": of["is_heavy"] > 0}


def best_of_each_event(layers: Layers, vertices: dict[str, Array]) -> Array:
    events, log_odds = vertices["event"][vertices["passes"]], forward(layers, vertices["inputs"][vertices["passes"]])[0]
    return np.array([log_odds[events == event].max() for event in np.unique(events)])


def find_stretch(layers: Layers, ordinary: list[dict[str, Array]], edge: float) -> float:
    """The factor on the log odds' distance from `edge` that gives the charm line its rate."""
    distances = [forward(layers, part["inputs"])[0] - edge for part in ordinary]
    for stretch in np.arange(0.5, 10, 0.02):
        events = [p["event"][logistic(edge + stretch * d) > p["charm_cut"]] for p, d in zip(ordinary, distances)]
        if sum(len(np.unique(part)) for part in events) <= CHARM_ACCEPTED * EVENTS_EACH * len(ordinary):
            break
    return float(stretch)


def write_header(layers: Layers, slope: float) -> None:
    header = ROOT / "algorithms/vertices/two_track_model.h"
    widths = ", ".join(str(len(layer)) for layer in layers)
    source = (
        '/* Written by `training/two_track.py`. */\n#pragma once\n\n#include "algorithms/vertices/two_track_network.h"\n\n'
        f"static const TwoTrackNetwork BUILT_IN_NETWORK = {{{len(layers)}, {{{widths}}}, {slope:.6f}f, {THRESHOLD}f}};\n"
        f"static const float BUILT_IN_WEIGHTS[] = {{{', '.join(f'{w:.6e}f' for layer in layers for w in layer.flat)}}};\n"
    )
    header.write_text(source)
    subprocess.run(["clang-format", "-i", header], check=True)
    print(f"wrote {header}")


def train_network(winnow: Path, events: Path, scratch: Path) -> None:
    ordinary = [read_vertices(winnow, words, events, scratch) for words in MINIMUM_BIAS]
    signals = [read_vertices(winnow, words, events, scratch) for words in SIGNALS]
    layers = fit(
        np.concatenate([part["inputs"][part["is_heavy"] & part["passes"]] for part in signals]),
        np.concatenate([part["inputs"][~part["is_heavy"] & part["passes"]] for part in ordinary]),
    )
    best = np.sort(np.concatenate([best_of_each_event(layers, part) for part in ordinary]))
    edge = np.log(THRESHOLD / (1 - THRESHOLD))
    layers[-1][0, 0] += edge - best[-round(ACCEPTED * EVENTS_EACH * len(ordinary))]
    for words, part in zip(MINIMUM_BIAS + SIGNALS, ordinary + signals):
        print(f"{words}: {np.sum(best_of_each_event(layers, part) > edge)} events accepted")
    stretch = find_stretch(layers, ordinary, edge)
    layers[-1] *= stretch
    layers[-1][0, 0] += (1 - stretch) * edge
    write_header(layers, stretch * SLOPE)


if __name__ == "__main__":
    run_script(__doc__, train_network)
