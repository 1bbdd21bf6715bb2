"""Times launches by the method of scenarios/measured/README.md. Needs a GPU and torch."""

from __future__ import annotations

import csv
import statistics
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch

ROUNDS = 7
FLUSH_BYTES = 256 << 20
IDLE_CYCLES_PER_US = 3 * 2000  # three kernel lengths, at about 2 GHz
LEAST_IDLE_CYCLES = 1_000_000  # lets Python queue the launch before the GPU reaches it

Row = dict[str, Any]
Launch = Callable[[], object]


@cache
def flush_buffer() -> torch.Tensor:
    return torch.ones(FLUSH_BYTES // 4, device="cuda")


def time_once(launch: Launch, expected_us: float, warm: bool) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(max(int(expected_us * IDLE_CYCLES_PER_US), LEAST_IDLE_CYCLES))
    if warm:
        launch()
    else:
        flush_buffer().sum()
    start.record()
    launch()
    end.record()
    end.synchronize()
    return float(1e3 * start.elapsed_time(end))


def time_in_turns(launches: Sequence[Launch], warm: bool = False) -> list[Row]:
    """Each launch's time columns. They take turns, so that a drifting clock touches all alike."""
    paced = [(launch, time_once(launch, 0, warm)) for launch in launches]
    rounds = [[time_once(launch, us, warm) for launch, us in paced] for _ in range(ROUNDS)]
    quartiles = (statistics.quantiles(times, n=4, method="inclusive") for times in zip(*rounds))
    return [
        {"time_us": round(median, 2), "time_iqr_pct": round(100 * (high - low) / median, 2)}
        for low, median, high in quartiles
    ]


def write_table(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, max(rows, key=len), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
