#!/usr/bin/env python3
"""Prints the errors of the SOM and of MiniSom on Iris: som_quality.py PROGRAM. Needs minisom and numpy."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from minisom import MiniSom

IRIS = Path(__file__).parents[2] / "assets/examples/data/iris.csv"
SEEDS = range(1, 11)
data = np.loadtxt(IRIS, delimiter=",", skiprows=1, usecols=range(4))
data = (data - data.mean(axis=0)) / data.std(axis=0)


def compute_minisom_errors(side_length, topology, steps, seed, starts_from_samples):
    som = MiniSom(side_length, side_length, 4, topology=topology, random_seed=seed)
    if starts_from_samples:
        som.random_weights_init(data)
    som.train(data, steps, random_order=True)
    return som.quantization_error(data), som.topographic_error(data)


def compute_neurostep_errors(side_length, topology, steps, seed):
    settings = [f"som.rows={side_length}", f"som.columns={side_length}", f"som.topology={topology}", f"stop.steps={steps}", f"seed={seed}"]
    command = [sys.argv[1], "run", IRIS, "--model=som", "--json", *(f"--set={setting}" for setting in settings)]
    result = json.loads(subprocess.check_output(command))
    return result["quantization_error"], result["topographic_error"]


print("| Map | Steps | neurostep | MiniSom | MiniSom, started on samples |\n|---|---|---|---|---|")
for side_length, topology, steps in [
    (10, "rectangular", 1000),
    (10, "rectangular", 10_000),
    (10, "rectangular", 19_950),
    (5, "rectangular", 10_000),
    (7, "rectangular", 10_000),
    (15, "rectangular", 10_000),
    (10, "hexagonal", 10_000),
]:
    neurostep_errors = [compute_neurostep_errors(side_length, topology, steps, seed) for seed in SEEDS]
    minisom_errors = [[compute_minisom_errors(side_length, topology, steps, seed, starts_from_samples) for seed in SEEDS] for starts_from_samples in (False, True)]
    cells = ("{:.3f}, {:.3f}".format(*np.median(runs, axis=0)) for runs in [neurostep_errors, *minisom_errors])
    print(f"| {side_length}×{side_length} {topology} | {steps:,} | {' | '.join(cells)} |", flush=True)
