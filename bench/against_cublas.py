"""Our Hopper kernel against cuBLAS, on the shipped cuBLAS tables' tn shapes and on random ones.

against_cublas.py TILESIM GPU    prints the cases to measure: tune's first picks, and on the shapes
                                 of sustained-cublas.csv also synthesize's order and the libraries'
against_cublas.py TIMES.csv      reports on what `tilesim measure` made of them
"""

import csv
import io
import itertools
import math
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

from scoring import Row, read_table

MEASURED = Path(__file__).parent.parent / "scenarios/measured"
TABLES = ("sustained-cublas", "decode-cublas", "layouts-cublas", "cublas")
SHAPE = ("m", "n", "k", "batch", "dtype")
KIND = os.environ.get("KIND", "tilesim_hopper")  # or a refitted description of it
SEED = int(os.environ.get("SEED", "3"))  # of the random shapes
LONG_US, FEW_ROWS = 200, 512
RANDOM_SHAPES, MOST_FLOPS, MOST_WEIGHTS = 100, 1.4e11, 2.5e8  # either takes nearly LONG_US
ORDER_REPEATS = 4  # a gain is little more than the noise of one sustained time
Shape = tuple[str, ...]


def shape_of(row: Row) -> Shape:
    return tuple(row[key] for key in SHAPE)


def shapes(*tables: str) -> dict[Shape, float]:
    """Each with cuBLAS's time from idle on an H100."""
    return {
        shape_of(row): float(row["time_us"])
        for table in tables
        for row in read_table(MEASURED / f"{table}.csv")
        if row["gpu"] == "h100"
        and row.get("layout", "tn") == "tn"
        and row.get("timing", "launch") == "launch"
    }


def random_shapes() -> list[Shape]:
    """Up to 4,096 rows, on weights whose sides run from 512 to 32,768 in steps of 64."""
    draw = random.Random(SEED)
    drawn: list[Shape] = []
    while len(drawn) < RANDOM_SHAPES:
        m = round(2 ** draw.uniform(0, 12))
        n, k = (64 * round(2 ** draw.uniform(3, 9)) for _ in "nk")
        if 2 * m * n * k <= MOST_FLOPS and n * k <= MOST_WEIGHTS:
            drawn.append((str(m), str(n), str(k), "1", "bf16"))
    return drawn


def rows_of(command: list[str], text: str) -> list[Row]:
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def first_picks(tilesim: str, gpu: str, timing: str, chosen: list[Shape]) -> list[Row]:
    cache = "warm" if timing == "sustained" else "cold"
    options = f"--gpu {gpu} --timing {timing} --cache {cache} --for tilesim --kernel {KIND}"
    picks = rows_of(
        [tilesim, "tune", *options.split(), "--layout=tn", "--top=1", "--format=csv", "--shapes=-"],
        "\n".join(",".join(shape) for shape in [SHAPE, *chosen]),
    )
    return [pick | {"case": "tuned", "timing": timing, "cache": cache} for pick in picks]


def synthesized(tilesim: str, pick: Row) -> list[Row]:
    scenario = """
        version: 1
        gpu: {gpu}
        timing: sustained
        cache: warm
        problem: {{m: {m}, n: {n}, k: {k}, dtype: {dtype}}}
        kernel: {{kind: {kind}, tile: [{tile_m}, {tile_n}, {tile_k}],
                  cluster: [{cluster_m}, {cluster_n}]}}
        strategies: [serpentine]"""
    return rows_of([tilesim, "synthesize", "--format=csv", "-"], scenario.format(kind=KIND, **pick))


def print_cases(tilesim: str, gpu: str) -> None:
    times, searched = shapes(*TABLES), shapes(TABLES[0])
    long = [shape for shape, time_us in times.items() if time_us > LONG_US]
    short = [shape for shape in times if shape not in long or int(shape[0]) <= FEW_ROWS]
    cases = first_picks(tilesim, gpu, "graph", short) + first_picks(tilesim, gpu, "launch", long)
    cases += [p | {"case": "random"} for p in first_picks(tilesim, gpu, "graph", random_shapes())]
    for pick in first_picks(tilesim, gpu, "sustained", long):
        wanted = shape_of(pick) in searched and pick["dtype"] == "bf16"
        pair = synthesized(tilesim, pick) if wanted else []
        cases += [pick, *(dict(row) for row in pair * ORDER_REPEATS)]
    for number, case in enumerate(cases):
        predicted = f"-{case['sim_time_us']}" if case["case"] in ("synthesized", "library") else ""
        case["case"] += f"-{number}{predicted}"
    keys = dict.fromkeys(key for case in cases for key in case if not key.startswith("sim_"))
    writer = csv.DictWriter(sys.stdout, list(keys), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(cases)


def speed(row: Row) -> float:
    return float(row["cublas_time_us"]) / float(row["time_us"])


def name(row: Row) -> str:
    return "x".join(shape_of(row)[:4]).removesuffix("x1")


def report_speeds(picks: list[Row], others: list[Row]) -> None:
    times = shapes(*TABLES)
    for row in picks + others:
        kernel = "{tile_m}x{tile_n}x{tile_k} {cluster_m}x{cluster_n} {scheduler}".format_map(row)
        print(f"{row['timing']:10}{name(row):20}{row['dtype']:5}{speed(row):7.1%}  {kernel}")
    bf16 = [row for row in picks if row["dtype"] == "bf16"]
    graph = [row for row in bf16 if row["timing"] == "graph"]
    classes = {
        "Above 200 us, sustained": [row for row in bf16 if row["timing"] == "sustained"],
        "Above 200 us, from idle": [row for row in bf16 if row["timing"] == "launch"],
        "Below 200 us, graph": [row for row in graph if times[shape_of(row)] <= LONG_US],
        "M from 1 to 512, graph": [row for row in graph if int(row["m"]) <= FEW_ROWS],
        "Random shapes, graph": others,
        "fp8, both timings": [row for row in picks if row["dtype"] != "bf16"],
    }
    print(f"\nShare of cuBLAS's speed on {picks[0]['card']}")
    for title, rows in classes.items():
        mean, worst = statistics.geometric_mean(map(speed, rows)), min(rows, key=speed)
        print(f"{title:25}{len(rows):3} cases, geometric mean {mean:6.1%}, ", end="")
        print(f"worst {speed(worst):6.1%} on {name(worst)}")
    spreads = [float(row["time_iqr_pct"]) for row in classes["Above 200 us, sustained"]]
    print(f"Sustained windows have a median interquartile range of {statistics.median(spreads)}%")


def report_orders(new: list[Row], old: list[Row]) -> None:
    """A case's name ends with the time that was predicted for it."""
    predicted, measured, errors = [], [], []
    print(f"\n{'Gain over the best library order':34}{'predicted':>10}{'measured':>10}")
    for _, group in itertools.groupby(zip(new, old, strict=True), lambda pair: name(pair[0])):
        pairs = list(group)
        gains = [float(theirs["time_us"]) / float(ours["time_us"]) for ours, theirs in pairs]
        ours, theirs = pairs[0]
        predicted.append(float(theirs["case"].split("-")[-1]) / float(ours["case"].split("-")[-1]))
        measured.append(statistics.mean(gains))
        errors.append(statistics.stdev(gains) / math.sqrt(len(gains)))
        print(f"{name(ours):18}{theirs['scheduler']:16}{predicted[-1] - 1:10.1%}", end="")
        print(f"{measured[-1] - 1:10.1%} +- {errors[-1]:.1%}")
    means = [statistics.geometric_mean(column) - 1 for column in (predicted, measured)]
    error = math.hypot(*errors) / len(errors)
    print(f"{'Geometric mean':34}{means[0]:10.2%}{means[1]:10.2%} +- {error:.2%} (standard error)")


def report(rows: list[Row]) -> None:
    for row in rows:
        if row["error"]:
            sys.exit(f"{row['case']} was not timed: {row['error']}")
    tuned, others, new, old = (
        [row for row in rows if row["case"].startswith(role)]
        for role in ("tuned", "random", "synthesized", "library")
    )
    report_speeds(tuned, others)
    report_orders(new, old)


def main() -> None:
    if len(sys.argv) == 2:
        report(read_table(Path(sys.argv[1])))
    elif len(sys.argv) == 3:
        print_cases(sys.argv[1], sys.argv[2])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
