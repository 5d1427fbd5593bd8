#!/usr/bin/env python3
"""Regenerates fitted constants from simulation: see docs/training.md.

A recipe says which events to simulate, which sampler turns them into rows of numbers, and which models to
fit to those rows. Each recipe gives one C header.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and sums keep their order

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Layers = list[Array]  # a row for each output: its bias, then its weights
Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BATCH = 256
HELD_OUT = 0.1


def simulate(winnow: Path, options: str, folder: Path) -> Path:
    """Gives the file of `winnow simulate OPTIONS`, which is made unless the folder has it."""
    words = options.split()
    path = folder / ("_".join(word.lstrip("-").replace("/", "") for word in words) + ".mdf")
    if not path.exists():
        subprocess.run([winnow, "simulate", "--no-superpixels", *words, "--output-file", path], check=True)
    return path


def sample(winnow: Path, recipe: Json, options: str, folder: Path, scratch: Path) -> tuple[list[str], Array]:
    """Runs the recipe's sampler on simulated events, and gives the columns' names and the rows."""
    events = simulate(winnow, options, folder)
    sequence, samples, sampler = scratch / "sequence.json", scratch / "samples", recipe["sampler"]
    sequence.write_text(json.dumps({"version": 1, **recipe["sequence"], "run": [sampler]}))
    command: list[str | Path] = [winnow, "--backend", "cpu", "--sequence", sequence, "--mdf", events]
    subprocess.run([*command, "--set", f"{sampler}.sample_file={samples}"], check=True, stdout=subprocess.DEVNULL)
    line, _, data = samples.read_bytes().partition(b"\n")
    names = line.decode().split()
    return names, np.frombuffer(data, "<f4").reshape(-1, len(names))


def term(columns: dict[str, Array], product: str) -> Array:
    """A column, or a product of columns such as "tx*tx*ty"."""
    factors = product.split("*")
    if unknown := set(factors) - set(columns):
        sys.exit(f"train.py: no column {sorted(unknown)} among {list(columns)}")
    return np.prod([columns[name].astype(np.float64) for name in factors], axis=0)


def activations(layers: Layers, inputs: Array) -> list[Array]:
    values = [inputs]
    for layer in layers:
        sums = values[-1] @ layer[:, 1:].T + layer[:, 0]
        values.append(sums if layer is layers[-1] else np.maximum(sums, 0))
    return values


def logistic(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def gradients(layers: Layers, inputs: Array, targets: Array, weights: Array, classifies: bool) -> Layers:
    """Of the cross entropy, or else of Huber's loss, which outliers do not drag along."""
    values = activations(layers, inputs)
    outputs = values[-1][:, 0]
    errors = logistic(outputs) - targets if classifies else np.clip(outputs - targets, -1, 1)
    slopes, result = (errors * weights / len(inputs))[:, None], []
    for layer, before in zip(layers[::-1], values[-2::-1]):
        result.append(np.column_stack([slopes.sum(axis=0), slopes.T @ before]))
        slopes = (slopes @ layer[:, 1:]) * (before > 0)
    return result[::-1]


def fit_network(model: Json, inputs: Array, targets: Array, weights: Array) -> Layers:
    """Adam, with a step that falls to zero."""
    random = np.random.default_rng(1)
    sizes = [inputs.shape[1], *model.get("hidden", []), 1]
    layers = [random.normal(0, n_in**-0.5, (n_out, n_in + 1)) for n_in, n_out in pairwise(sizes)]
    for layer in layers:
        layer[:, 0] = 0.3  # every unit starts alive
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    n_steps = model.get("steps", 30000)
    for step in range(1, n_steps + 1):
        rows = random.integers(len(inputs), size=BATCH)
        slopes = gradients(layers, inputs[rows], targets[rows], weights[rows], model["kind"] == "classifier")
        rate = 0.01 * (1 - step / n_steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for layer, slope, mean, square in zip(layers, slopes, means, squares):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return layers


def fit_linear(inputs: Array, targets: Array, weights: Array) -> Layers:
    """Least squares, repeated with Cauchy's weights so that outliers count for little."""
    design, scale = np.column_stack([np.ones(len(inputs)), inputs]), np.sqrt(weights)
    trust = np.ones(len(inputs))
    for _ in range(10):
        solution = np.linalg.lstsq(design * (scale * trust)[:, None], targets * scale * trust, rcond=None)[0]
        misses = np.abs(design @ solution - targets) * scale
        trust = 1 / np.hypot(1, misses / (4 * np.median(misses) + 1e-30))
    return [solution[None, :]]


def fit(model: Json, columns: dict[str, Array]) -> Layers:
    """Fits in standard units, and folds those into the first and the last layer."""
    table = np.column_stack([term(columns, name) for name in [*model["inputs"], model["target"]]])
    weights = term(columns, model["weight"]) if "weight" in model else np.ones(len(table))
    table, weights = table[weights > 0], weights[weights > 0] / weights[weights > 0].mean()
    centre, spread = table.mean(axis=0), np.where(table.std(axis=0) > 0, table.std(axis=0), 1)
    if model["kind"] == "classifier":
        centre[-1], spread[-1] = 0, 1
    n_held = int(HELD_OUT * len(table))
    standard = (table[n_held:] - centre) / spread
    data = standard[:, :-1], standard[:, -1], weights[n_held:]
    layers = fit_linear(*data) if model["kind"] == "linear" else fit_network(model, *data)
    layers[0][:, 1:] /= spread[:-1]
    layers[0][:, 0] -= layers[0][:, 1:] @ centre[:-1]
    layers[-1] *= spread[-1]
    layers[-1][:, 0] += centre[-1]
    report(model, activations(layers, table[:n_held, :-1])[-1][:, 0], table[:n_held, -1])
    return layers


def report(model: Json, outputs: Array, targets: Array) -> None:
    print(f"{model['name']}, on {len(targets)} rows held out:")
    if model["kind"] != "classifier":
        low, median, high = np.percentile(outputs - targets, [15.87, 50, 84.13])
        print(f"  misses by {median:.3g} +- {(high - low) / 2:.3g}")
        return
    for kept in (0.995, 0.99, 0.98, 0.97, 0.95, 0.9):
        cut = np.quantile(outputs[targets > 0.5], 1 - kept)
        others = np.mean(outputs[targets <= 0.5] > cut)
        print(f"  above {logistic(cut):.4f}: {kept:.1%} of target 1, {others:.1%} of target 0")


def model_source(model: Json, layers: Layers) -> str:
    name, tables, calls, before = model["name"], "", "", "inputs"
    for number, layer in enumerate(layers, 1):
        table, is_last = f"{name.upper()}_LAYER_{number}", number == len(layers)
        after = "output" if is_last else f"hidden_{number}"
        tables += f"CONSTANT_TABLE float {table}[] = {{{', '.join(f'{w:.6e}f' for w in layer.flat)}}};\n"
        calls += f"float {after}[{len(layer)}][CHUNK];\n"
        calls += f"network_layer({table}, {layer.shape[1] - 1}, {len(layer)}, {before}, {after}, "
        calls += "false);\n" if is_last else "true);\n"
        before = after
    gives = f"the log odds of {model['target']}" if model["kind"] == "classifier" else model["target"]
    return (
        f"\n{tables}\n/* Gives {gives}, from {', '.join(model['inputs'])}. */\n"
        f"INLINE void {name}(float inputs[{len(model['inputs'])}][CHUNK], float *result)\n"
        f"{{\n{calls}FOR_EACH_IN_CHUNK (k)\nresult[k] = output[0][k];\n}}\n"
    )


def train(path: Path, winnow: Path, events: Path, scratch: Path) -> None:
    recipe = json.loads(path.read_text())
    parts = [sample(winnow, recipe, options, events, scratch) for options in recipe["events"]]
    rows = np.concatenate([part for _, part in parts])
    if len(rows) < 100 or not np.isfinite(rows).all():
        sys.exit(f"train.py: {path}: the sampler gave {len(rows)} rows; expected 100 or more, all finite")
    rows = np.random.default_rng(1).permutation(rows[np.lexsort(rows.T)])  # whichever thread wrote first
    columns = dict(zip(parts[0][0], rows.T))
    source = f"/* Written by `training/train.py training/{path.name}`. */\n"
    source += '#pragma once\n\n#include "algorithms/training/network.h"\n'
    source += "".join(model_source(model, fit(model, columns)) for model in recipe["models"])
    header = ROOT / recipe["header"]
    layout = ["clang-format", f"--assume-filename={header}"]
    header.write_text(subprocess.run(layout, input=source, text=True, stdout=subprocess.PIPE, check=True).stdout)
    print(f"wrote {header}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="+", type=Path, help="such as training/muon_score.json")
    parser.add_argument("--winnow", type=Path, default=ROOT / "build/winnow", help="the executable")
    parser.add_argument("--events", type=Path, help="a folder that keeps the simulated events for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for recipe in options.recipes:
            try:
                train(recipe, options.winnow, options.events or Path(scratch), Path(scratch))
            except KeyError as missing:
                sys.exit(f"train.py: {recipe}: no key {missing}")
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                sys.exit(f"train.py: {recipe}: {error}")


if __name__ == "__main__":
    main()
