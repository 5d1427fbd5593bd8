#!/usr/bin/env python3
"""Writes algorithms/tracks/magnet_tables.h from paths through the simulation's field.

Lengths are in mm. `bend` is q/p in 1/GeV, signed so that a positive one turns towards +x.
"""

import re
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
TABLES = ROOT / "algorithms/tracks/magnet_tables.h"
VELO_Z, UT_Z, SCIFI_Z = 300.0, 2484.6, 8520.0
UT_LAYERS = np.array([2327.5, 2372.5, 2597.5, 2642.5])
SCIFI_LAYERS = np.add.outer([7826.0, 8508.0, 9193.0], [0.0, 70.0, 140.0, 210.0]).ravel()
# The mean energy lost up to each z, in GeV.
LOSS_Z, LOSS = [0.0, 2650.0, 7826.0, 9403.0], [0.0, 0.015, 0.017, 0.022]
# Powers of (ty^2, tx, kick), in the order of magnet_series in magnet.h.
POWERS = [
    (m, degree - j, j)
    for m in range(4)
    for degree in range(0, 7 - 2 * m, 2)
    for j in range(degree + 1)
]


def read_poles() -> Array:
    """Strength and position of each pole of simulation/field.c and of its mirror images."""
    number = r"(-?[\d.]+)f"
    rows = re.findall(r"\{" + ", ".join([number] * 4) + r"\}", (ROOT / "simulation/field.c").read_text())
    poles = np.array(rows, dtype=float)
    return np.concatenate([poles * [t, s, t, 1] for s in (1, -1) for t in (1, -1)])


def rates(poles: Array, state: Array, z: float, bend: Array) -> Array:
    x, y, tx, ty = state
    away = np.stack([x, y, np.full_like(x, z)])[:, None] * 1e-3 - poles[:, 1:].T[:, :, None]
    square = (away * away).sum(0)
    bx, by, bz = (away * (poles[:, :1] / (square * np.sqrt(square)))).sum(1)
    slowed = bend / (1 - np.interp(z, LOSS_Z, LOSS) * np.abs(bend))
    scale = 0.299792458e-3 * slowed * np.sqrt(1 + tx * tx + ty * ty)
    turn_x = tx * ty * bx - (1 + tx * tx) * by + ty * bz
    turn_y = (1 + ty * ty) * bx - tx * ty * by - tx * bz
    return np.stack([tx, ty, scale * turn_x, scale * turn_y])


def follow(tx: Array, ty: Array, bend: Array, planes: Array) -> Array:
    """x and y at each plane, less those of the straight line."""
    poles, state, z = read_poles(), np.stack([tx * VELO_Z, ty * VELO_Z, tx, ty]), VELO_Z
    points = []
    for plane in planes:
        n_steps = 1 + int((plane - z) / 400)
        h = (plane - z) / n_steps
        for _ in range(n_steps):
            k1 = rates(poles, state, z, bend)
            k2 = rates(poles, state + h / 2 * k1, z + h / 2, bend)
            k3 = rates(poles, state + h / 2 * k2, z + h / 2, bend)
            k4 = rates(poles, state + h * k3, z + h, bend)
            state, z = state + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), z + h
        points.append(state[:2] - np.stack([tx, ty]) * plane)
    return np.stack(points, axis=1)


def particles(count: int) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(1)
    slope, azimuth = 0.01 + 0.37 * random.random(count) ** 1.5, random.uniform(0, 2 * np.pi, count)
    bend = random.uniform(0.1, 0.85, count) ** 2 * random.choice([-1, 1], count)
    tx, ty = slope * np.cos(azimuth), slope * np.sin(azimuth)
    inside = (np.abs(ty) < 0.27) & (np.abs(tx) < 0.35) & (np.abs(tx * 7826 + bend * 3100) < 2700)
    return tx[inside], ty[inside], bend[inside]


def fit(name: str, terms: Array, factor: Array, values: Array, weights: Array) -> str:
    """A table such that values = factor * (terms . table)."""
    design = terms * (factor * weights)[:, None]
    trust = np.ones_like(values)
    # Paths that graze the magnet's coils would spoil the fit for all others.
    for _ in range(5):
        table = np.linalg.lstsq(design * trust[:, None], values * weights * trust, rcond=None)[0]
        misses = np.abs(design @ table - values * weights)
        trust = 1 / np.sqrt(1 + misses / np.quantile(misses, 0.9))
    print(f"{name}: 68 % within {np.quantile(misses, 0.68):.2g}, 99 % within {np.quantile(misses, 0.99):.2g}")
    return f"CONSTANT_TABLE float {name}[{len(table)}] = {{{', '.join(f'{v:.5e}f' for v in table)}}};\n"


def main() -> None:
    tx, ty, bend = particles(12000)
    path = follow(tx, ty, bend, np.concatenate([UT_LAYERS, SCIFI_LAYERS]))
    x_end, y_end = path[:, -1] + np.stack([tx, ty]) * SCIFI_LAYERS[-1]
    seen = (np.abs(x_end) < 3250) & (np.abs(y_end) < 2450)
    tx, ty, bend, path = tx[seen], ty[seen], bend[seen], path[:, :, seen]
    # Each miss counts against the scattering, which is in proportion to the bend.
    weights = 1 / np.hypot(bend, 0.05)
    ut = np.polynomial.polynomial.polyfit(UT_LAYERS - UT_Z, path[0, :4], 2)
    x = np.polynomial.polynomial.polyfit(SCIFI_LAYERS - SCIFI_Z, path[0, 4:], 3)
    y = np.polynomial.polynomial.polyfit(SCIFI_LAYERS - SCIFI_Z, path[1, 4:], 2)
    kick = x[1]
    terms = np.stack([ty ** (2 * m) * tx**i * kick**j for m, i, j in POWERS], axis=1)
    ut_terms = np.stack([np.ones_like(tx), tx**2, ty**2, ty**4], axis=1)
    tables = [
        fit("MAGNET_BEND", terms, kick, bend, weights),
        fit("MAGNET_LEVER", terms, kick, x[0], weights),
        fit("MAGNET_X2", terms, kick, x[2], weights),
        fit("MAGNET_X3", terms, kick, x[3], weights),
        *(fit(f"MAGNET_Y{n}", terms, ty, y[n], weights) for n in range(3)),
        *(fit(f"FRINGE_X{n}", ut_terms, bend, ut[n], weights) for n in range(3)),
    ]
    head = '/* Written by training/fit_magnet.py; magnet.h says what they are. */\n#pragma once\n\n#include "backend/dialect.h"\n\n'
    TABLES.write_text(head + "\n".join(tables))
    subprocess.run(["clang-format", "-i", TABLES], check=True)


if __name__ == "__main__":
    main()
