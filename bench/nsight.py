"""Reads a GPU's counters with Nsight Compute."""

from __future__ import annotations

import csv
import io
import subprocess
import sys
from collections.abc import Sequence

L2_READS = "lts__t_sectors_srcunit_tex_op_read"
SECTOR_BYTES = 32


def count(
    script: Sequence[str], options: Sequence[str], metrics: Sequence[str], launches: int
) -> list[dict[str, float]]:
    """Runs a Python script with its arguments under ncu, and returns each launch's metrics."""
    command = [
        *("ncu", "--csv", "--page=raw", "--print-units=base", "--clock-control=none", *options),
        *("--metrics=" + ",".join(metrics), sys.executable, "-B", *script),
    ]
    ncu = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if ncu.returncode:
        raise RuntimeError(f"there are no counters, because ncu failed:\n{ncu.stdout[-2000:]}")
    _units, *rows = csv.DictReader(io.StringIO(ncu.stdout[ncu.stdout.index('"ID"') :]))
    if len(rows) != launches:
        raise RuntimeError(f"ncu reported {len(rows)} launches of {launches}")
    return [{metric: float(row[metric].replace(",", "")) for metric in metrics} for row in rows]
