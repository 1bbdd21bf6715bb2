"""Fits the shipped descriptions with `tilesim calibrate`, from the values in start.csv.

python3 bench/presets.py build/tilesim              rewrites their fitted values
python3 bench/presets.py build/tilesim --held-out   scores fits that leave cases out

The presets start from the `start` column, where trial fits to all cases ended. Fits that leave
cases out start from `guess`, which holds round figures.
"""

from __future__ import annotations

import argparse
import csv
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from scoring import read_table

SCENARIOS = Path(__file__).parent.parent / "scenarios"
ROUNDS, HELD_OUT_ROUNDS = 2, 1
# The first table of each GPU counts twice, since it has the most common kernels.
H100_TABLES = ["h100", "h100", "libraries-h100", "triton-h100", "triton-tiles-h100", "tilesim-h100"]
H200_TABLES = ["h200", "h200", "libraries-h200", "tilesim-h200"]
CLOCK_CONSTANTS = "flop_energy,narrow_energy,smem_energy,l2_energy,link_energy,dram_energy"
FOLDS = [("shapes", 2), ("tiles", 3)]

Values = dict[str, str]


def starts(column: str = "start") -> dict[str, Values]:
    found: dict[str, Values] = {}
    for row in read_table(Path(__file__).with_name("start.csv")):
        found.setdefault(row["description"], {})[row["constant"]] = row[column]
    return found


def shipped(name: str) -> Path:
    gpu = SCENARIOS / f"gpus/{name}.yaml"
    return gpu if gpu.exists() else SCENARIOS / f"kernels/{name}.yaml"


def with_values(name: str, values: Values) -> str:
    return re.sub(
        r"(?m)^(\w+): {value: ([^,]+)",
        lambda line: f"{line[1]}: {{value: {values.get(line[1], line[2])}",
        shipped(name).read_text(),
    )


def values_in(path: Path, constants: Values) -> Values:
    found = dict(re.findall(r"(?m)^(\w+): {value: ([^,]+)", path.read_text()))
    return {constant: found[constant] for constant in constants}


def table(folder: Path, name: str) -> Path:
    """A copy of a shipped table whose kernel kinds are the files beside it."""
    rows = read_table(SCENARIOS / f"measured/{name}.csv")
    path = folder / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"kernel": row["kernel"] + ".yaml"} for row in rows)
    return path


def calibrate(tilesim: str, start: Path, out: Path, *arguments: str | Path) -> str:
    command = [tilesim, "calibrate", "--gpu", start, "-o", out / start.name, *arguments]
    return subprocess.check_output([str(word) for word in command], text=True)


def fit_presets(tilesim: str, start: Path, out: Path) -> None:
    options = ["--hold-out=none", f"--rounds={ROUNDS}"]
    tables = [table(start, name) for name in H100_TABLES]
    print(calibrate(tilesim, start / "h100.yaml", out, *tables, "--kinds", out, *options))

    # The tables are from several cards, whose clocks differ. The preset takes the first one's.
    shutil.copy(out / "h100.yaml", start)
    clock = ["--fit", CLOCK_CONSTANTS, "--hold-out=none", "--rounds=1"]
    print(calibrate(tilesim, start / "h100.yaml", out, table(out, "h100"), *clock))

    h200 = start / "h200.yaml"
    h200.write_text(h200.read_text().replace("base: h100", f"base: {out / 'h100.yaml'}"))
    tables = [table(out, name) for name in H200_TABLES]
    print(calibrate(tilesim, h200, out, *tables, "--fit", ",".join(starts()["h200"]), *options))

    for name, constants in starts().items():
        shipped(name).write_text(with_values(name, values_in(out / f"{name}.yaml", constants)))


def score_held_out(tilesim: str, start: Path, out: Path) -> None:
    for what, folds in FOLDS:
        for fold in range(1, folds + 1):
            options = [
                f"--hold-out={what}",
                f"--fold={fold}/{folds}",
                f"--rounds={HELD_OUT_ROUNDS}",
            ]
            report = calibrate(
                tilesim, start / "h100.yaml", out, table(start, "h100"), "--kinds", out, *options
            )
            scores = report.split("\n\n")[1]
            print(f"Leaving out {what}, part {fold} of {folds}\n{scores}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilesim")
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as start, tempfile.TemporaryDirectory() as out:
        for name, values in starts("guess" if arguments.held_out else "start").items():
            Path(start, f"{name}.yaml").write_text(with_values(name, values))
        work = score_held_out if arguments.held_out else fit_presets
        work(arguments.tilesim, Path(start), Path(out))


if __name__ == "__main__":
    main()
