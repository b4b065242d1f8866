#!/usr/bin/env python3
"""Times the SOM and MiniSom, in samples per second of CPU time: som_speed.py PROGRAM. Needs minisom and numpy."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
from minisom import MiniSom

CONSTANT_SCHEDULE = {"decay": "none", "order": "cyclic"}
WORKLOADS = [  # rows, columns, inputs, settings beyond the defaults
    (20, 20, 3, CONSTANT_SCHEDULE),
    (40, 40, 64, CONSTANT_SCHEDULE),
    (20, 20, 3, {}),
    (19, 21, 3, {"topology": "hexagonal"}),
    (20, 20, 3, {"neighbourhood": "bubble"}),
    (3, 3, 2, {}),
    (10, 10, 4, {}),
    (1, 200, 2, {"topology": "chain"}),
    (200, 1, 2, {}),
    (37, 43, 30, {"topology": "hexagonal"}),
    (256, 256, 3, {}),
]


def measure_cpu_seconds(path, step_count):
    read_child_cpu_time = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    initial_cpu_time = read_child_cpu_time()
    subprocess.run([sys.argv[1], "run", path, f"--set=stop.steps={step_count}"], check=True, stdout=subprocess.DEVNULL)
    return read_child_cpu_time() - initial_cpu_time


def measure_neurostep_rate(data, som_settings, step_count):
    """The difference between a long and a short run, so that start-up cancels."""
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
        file.write(f"format = 1\n[data]\ninputs = {data.tolist()}\n[som]\n")
        file.writelines(f"{key} = {json.dumps(value)}\n" for key, value in som_settings.items())
        file.flush()
        return step_count / statistics.median(measure_cpu_seconds(file.name, step_count) - measure_cpu_seconds(file.name, 1) for _ in range(3))


def measure_minisom_rate(data, som_settings, step_count):
    som = MiniSom(
        som_settings["rows"], som_settings["columns"], data.shape[1], sigma=som_settings["radius"], learning_rate=som_settings["rate"],
        topology="hexagonal" if som_settings.get("topology") == "hexagonal" else "rectangular",
        neighborhood_function=som_settings.get("neighbourhood", "gaussian"),
    )  # fmt: skip
    start = time.process_time()
    som.train(data, step_count)
    return step_count / (time.process_time() - start)


print("| Map | Inputs | Settings | neurostep | MiniSom | Ratio |\n|---|---|---|---|---|---|")
for rows, columns, inputs, settings in WORKLOADS:
    data = np.random.default_rng(1).random((1000, inputs))
    som_settings = {"rows": rows, "columns": columns, "rate": 0.1, "radius": max(rows, columns) / 4, **settings}
    # About 1.5e9 operations per run; a step costs one per weight, one per unit, and 500 of overhead.
    step_count = 1_500_000_000 // (rows * columns * (inputs + 1) + 500)
    # MiniSom is slower, so it runs 1/200 of the steps, and at least 50.
    neurostep_rate, minisom_rate = measure_neurostep_rate(data, som_settings, step_count), measure_minisom_rate(data, som_settings, step_count // 200 + 50)
    print(f"| {rows}×{columns} | {inputs} | {', '.join(settings.values())} | {neurostep_rate:,.0f} | {minisom_rate:,.0f} | {neurostep_rate / minisom_rate:.0f}× |", flush=True)
