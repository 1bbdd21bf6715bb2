"""Sets `tilesim tune` and the prune hook against Triton's autotuner. Needs a GPU, torch and Triton.

    make bench-autotune

All three choose among 40 configurations of one GEMM kernel. Both autotuners start with an empty
cache of compiled kernels, and keep it for the later shapes. The picks are judged by timing all 40
as tilesim's tables were timed; those times are saved as a table that `tilesim compare` reads.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import tilesim
import torch
import triton
from gpu_timing import Launch, Row, time_in_turns, write_table
from triton_gemm import CONFIGS, gemm

SHAPES = [
    (8192, 8192, 8192),
    (4096, 28672, 4096),
    (2048, 4096, 14336),
    (512, 6144, 4096),
    (3072, 5120, 5120),
    (1024, 8192, 2048),
]
TOLERANCE = 1e-2


class Product:
    """Random bf16 operands of one shape."""

    def __init__(self, m: int, n: int, k: int) -> None:
        self.m, self.n, self.k = m, n, k
        self.a, self.b, self.d = (
            torch.randn(size, device="cuda", dtype=torch.bfloat16)
            for size in ((m, k), (n, k), (m, n))
        )

    def blocks(self, meta: Row) -> tuple[int]:
        down = triton.cdiv(self.m, meta["BLOCK_SIZE_M"])
        return (down * triton.cdiv(self.n, meta["BLOCK_SIZE_N"]),)

    def launch(self, kernel: triton.KernelInterface, config: triton.Config | None = None) -> None:
        options = config.all_kwargs() if config else {}
        kernel[self.blocks](self.a, self.b, self.d, self.m, self.n, self.k, **options)

    def case(self, config: triton.Config, gpu: str) -> Row:
        return {
            "case": f"{self.m}x{self.n}x{self.k}-{CONFIGS.index(config) + 1}",
            **{"gpu": gpu, "m": self.m, "n": self.n, "k": self.k, "dtype": "bf16"},
            "kernel": "triton",
            **{f"tile_{axis}": config.kwargs[f"BLOCK_SIZE_{axis.upper()}"] for axis in "mnk"},
            "stages": config.num_stages,
            "num_warps": config.num_warps,
            "scheduler": "triton_grouped",
            "group_size_m": config.kwargs["GROUP_SIZE_M"],
        }


class Autotuner:
    """Triton's autotuner over a copy of the kernel that shares no compiled code with another."""

    def __init__(self, cache: Path, configs: list[triton.Config], hook: Row | None = None) -> None:
        self.cache = cache
        self.kernel = triton.jit(gemm)
        self.tuner = triton.autotune(configs, ["M", "N", "K"], prune_configs_by=hook)(self.kernel)

    def choose(self, product: Product) -> tuple[float, int]:
        """The seconds that the first launch takes, and the position of its choice."""
        os.environ["TRITON_CACHE_DIR"] = str(self.cache)
        start = time.perf_counter()
        product.launch(self.tuner)
        torch.cuda.synchronize()
        return time.perf_counter() - start, self.tuner.configs.index(self.tuner.best_config)


def tune(program: str, cases: list[Row], folder: Path) -> tuple[float, int]:
    """As Autotuner.choose. The time includes starting the program."""
    table = folder / "cases.csv"
    write_table(table, cases)
    start = time.perf_counter()
    report = subprocess.check_output(
        [program, "tune", "--configs", table, "--top=1", "--format=json"]
    )
    seconds = time.perf_counter() - start
    name = json.loads(report)["shapes"][0]["picks"][0]["name"]
    return seconds, [case["case"] for case in cases].index(name)


def launchable(product: Product, kernel: triton.JITFunction) -> dict[int, Launch]:
    """The configurations that launch, each checked against PyTorch's product."""
    reference = (product.a @ product.b.T).float()
    launches: dict[int, Launch] = {}
    for index, config in enumerate(CONFIGS):
        launch = partial(product.launch, kernel, config)
        product.d.fill_(float("nan"))
        try:
            launch()
        except triton.OutOfResources:
            continue
        if not (product.d - reference).norm() < TOLERANCE * reference.norm():
            raise RuntimeError(f"wrong product from {config}")
        launches[index] = launch
    return launches


def measure(product: Product, kernel: triton.JITFunction, cases: list[Row]) -> None:
    """Adds times to the cases."""
    launches = launchable(product, kernel)
    for index, times in zip(launches, time_in_turns(list(launches.values()))):
        cases[index].update(grid_x=product.blocks(CONFIGS[index].kwargs)[0], **times)


def report(cases: list[Row], choices: dict[str, tuple[float, int]]) -> None:
    best = min(case["time_us"] for case in cases if "time_us" in case)
    print("{m} x {n} x {k}: the best takes {best:.1f} us".format(**cases[0], best=best))
    slowest = choices["Triton"][0]
    for name, (seconds, index) in choices.items():
        case = cases[index]
        print(
            f"  {name:18}{seconds:8.3f} s {slowest / seconds:6.0f}x"
            f"  its pick loses {100 * (case['time_us'] / best - 1):4.1f}%  "
            + "{tile_m}x{tile_n}x{tile_k}, {stages} stages, group {group_size_m}".format(**case),
            flush=True,
        )


def compare(program: str, gpu: str, output: Path, folder: Path) -> None:
    # Loading CUDA, Triton's driver and its compiler is charged to nobody.
    small = {"BLOCK_SIZE_M": 64, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 32}
    starters = [triton.Config({**small, "GROUP_SIZE_M": group}) for group in (2, 3)]
    Autotuner(folder / "start", starters).choose(Product(256, 256, 256))

    full = Autotuner(folder / "full", CONFIGS)
    pruned = Autotuner(folder / "pruned", CONFIGS, tilesim.prune_configs_by(gpu=gpu))
    rows: list[Row] = []
    for shape in SHAPES:
        product = Product(*shape)
        cases = [product.case(config, gpu) for config in CONFIGS]
        choices = {
            "tilesim tune": tune(program, cases, folder),
            "Triton with hook": pruned.choose(product),
            "Triton": full.choose(product),
        }
        measure(product, full.kernel, cases)
        rows += cases
        write_table(output, rows)
        report(cases, choices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilesim", help="the program")
    parser.add_argument("gpu", help="the preset or description of this machine's GPU")
    parser.add_argument("output", type=Path, help="where the table of times goes")
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    print(f"{torch.cuda.get_device_name()}, {cores} cores, Triton {triton.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        compare(arguments.tilesim, arguments.gpu, arguments.output, Path(folder))


if __name__ == "__main__":
    main()
