"""Measures CUTLASS's and Triton's GEMMs in every tile order, as a table for `tilesim compare`.

    make measure-libraries CUTLASS=DIR

Needs a Hopper GPU, torch, Triton and Nsight Compute. Every case is checked before it is timed. The
table is saved after each shape; the counters come last, from a copy of this program under ncu.
"""

from __future__ import annotations

import argparse
import ctypes
import itertools
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
import triton
from gpu_timing import Launch, Row, time_in_turns, write_table
from native import call
from nsight import L2_READS, SECTOR_BYTES, count
from triton_gemm import gemm

SHAPES = [
    "3072x3072x3072",
    "6144x6144x6144",
    "2560x5120x13824",
    "8192x3584x3584",
    "1536x11008x4096",
    "256x14336x4096",
    "12288x2048x5120",
    "3000x4200x2048",
    "6144x12288x1024",
    "4096x5120x20480",
    "1280x3584x1536",
]
# Tile, warps and stages.
TRITON_KERNELS = [
    "256x128x64-8-3",
    "64x256x64-4-4",
    "128x64x64-4-4",
    "64x128x64-4-4",
    "128x128x32-4-4",
    "128x128x64-8-4",
]
GROUP_SIZES = (1, 4, 8, 32)
SWIZZLES = (1, 2, 4, 8)
LONGEST_WARM_US = 500  # past this, the state of L2 at the start hardly counts
DTYPES = {"bf16": torch.bfloat16, "e4m3": torch.float8_e4m3fn}
TOLERANCES = {"bf16": 1e-2, "e4m3": 5e-2}  # fast accumulation drops low bits at every step
# Column: metric and scale. They fit one pass, so all come from the same launch.
COUNTERS = {
    "ncu_time_us": ("gpu__time_duration.sum", 1e-3),
    "sm_cycles": ("sm__cycles_elapsed.max", 1),
    "dram_read_bytes": ("dram__bytes_read.sum", 1),
    "dram_write_bytes": ("dram__bytes_write.sum", 1),
    "l2_read_bytes": (f"{L2_READS}.sum", SECTOR_BYTES),
    "l2_fabric_bytes": ("lts__t_sectors_srcunit_ltcfabric.sum", SECTOR_BYTES),
}
COLUMNS = [
    *("case", "gpu", "m", "n", "k", "batch", "dtype", "out_dtype", "layout", "kernel"),
    *("tile_m", "tile_n", "tile_k", "cluster_m", "cluster_n", "stages", "scheduler"),
    *("raster_order", "max_swizzle_size", "decomposition_mode", "splits", "group_size_m"),
    *("threads", "registers", "smem_bytes", "grid_x", "grid_y"),
    *("time_us", "time_iqr_pct", "warm_time_us", *COUNTERS),
]
# The members of gemm_facts in cutlass_gemm.cu.
FACTS = ("stages", "threads", "registers", "smem_bytes", "grid_x", "grid_y")
TRITON_GEMM = triton.jit(gemm)


class GemmCase(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in "abd"),
        *((name, ctypes.c_int) for name in ("m", "n", "k", "along_n", "max_swizzle_size")),
    )


class Case(NamedTuple):
    row: Row
    launch: Launch


class Product:
    """Normally distributed operands of one shape, in each input type."""

    def __init__(self, shape: str) -> None:
        self.size = m, n, k = tuple(map(int, shape.split("x")))
        a, b = torch.randn(m, k, device="cuda"), torch.randn(n, k, device="cuda")
        self.inputs = {name: (a.to(dtype), b.to(dtype)) for name, dtype in DTYPES.items()}
        self.d = torch.empty(m, n, device="cuda", dtype=torch.bfloat16)

    def row(self, kernel: str, dtype: str, tile: list[int], cluster: list[int]) -> Row:
        return {
            **dict.fromkeys(COLUMNS, ""),
            **dict(zip("mnk", self.size)),
            **{"batch": 1, "dtype": dtype, "out_dtype": "bf16", "layout": "tn", "kernel": kernel},
            **dict(zip(("tile_m", "tile_n", "tile_k", "cluster_m", "cluster_n"), tile + cluster)),
        }

    def check(self, cases: list[Case]) -> None:
        references = {name: a.float() @ b.float().T for name, (a, b) in self.inputs.items()}
        for row, launch in cases:
            self.d.fill_(float("nan"))
            launch()
            reference = references[row["dtype"]]
            error = float((self.d - reference).norm() / reference.norm())
            if not error < TOLERANCES[row["dtype"]]:
                raise RuntimeError(f"the product is off by {error:.3g} in {row}")


def cutlass_cases(product: Product, path: Path) -> Iterator[Case]:
    library = ctypes.CDLL(str(path.resolve()))
    schedule, dtype, *sizes = path.stem.split("-")
    tile, cluster = ([int(side) for side in size.split("x")] for size in sizes)
    addresses = [tensor.data_ptr() for tensor in (*product.inputs[dtype], product.d)]
    for order, swizzle in itertools.product(("along_m", "along_n"), SWIZZLES):
        job = ctypes.byref(GemmCase(*addresses, *product.size, order == "along_n", swizzle))
        facts = (ctypes.c_int * len(FACTS))()
        call(library, "describe", job, facts)
        row = product.row(f"cutlass_{schedule}", dtype, tile, cluster)
        row.update(zip(FACTS, facts))
        row.update(scheduler="sm90_persistent", raster_order=order, max_swizzle_size=swizzle)
        yield Case(row, partial(call, library, "launch", job))


def triton_cases(product: Product, kernels: list[str]) -> Iterator[Case]:
    m, n, _ = product.size
    for kernel, group in itertools.product(kernels, GROUP_SIZES):
        *tile, warps, stages = map(int, kernel.replace("-", "x").split("x"))
        blocks = triton.cdiv(m, tile[0]) * triton.cdiv(n, tile[1])
        arguments = (*product.inputs["bf16"], product.d, *product.size, *tile, group)
        launch = partial(TRITON_GEMM[(blocks,)], *arguments, num_warps=warps, num_stages=stages)
        compiled = launch()
        row = product.row("triton", "bf16", tile, [1, 1])
        row.update(
            zip(FACTS, (stages, 32 * warps, compiled.n_regs, compiled.metadata.shared, blocks, 1))
        )
        row.update(scheduler="triton_grouped", group_size_m=group)
        yield Case(row, launch)


def cases_of(product: Product, libraries: list[Path], kernels: list[str]) -> list[Case]:
    cases = [case for path in libraries for case in cutlass_cases(product, path)]
    return [*cases, *triton_cases(product, kernels)]


def add_times(cases: list[Case]) -> None:
    for case, times in zip(cases, time_in_turns([case.launch for case in cases])):
        case.row.update(times)
    short = [case for case in cases if case.row["time_us"] < LONGEST_WARM_US]
    for case, times in zip(short, time_in_turns([case.launch for case in short], warm=True)):
        case.row["warm_time_us"] = times["time_us"]


def launch_for_ncu(cases: list[Case]) -> None:
    torch.cuda.synchronize()
    with torch.cuda.profiler.profile():
        for case in cases:
            case.launch()
        torch.cuda.synchronize()


def add_counters(rows: list[Row]) -> None:
    script = [sys.argv[0], "--under-ncu", *sys.argv[1:]]
    options = ["--profile-from-start=off", "--cache-control=all"]
    launches = count(script, options, [metric for metric, _ in COUNTERS.values()], len(rows))
    for row, launch in zip(rows, launches):
        for column, (metric, scale) in COUNTERS.items():
            row[column] = round(scale * round(launch[metric]), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu", help="the preset of this machine's GPU")
    parser.add_argument("output", type=Path, help="where the table goes")
    parser.add_argument("libraries", type=Path, nargs="*", help="builds of cutlass_gemm.cu")
    parser.add_argument("--shapes", nargs="+", default=SHAPES, metavar="MxNxK")
    parser.add_argument("--triton", nargs="*", default=TRITON_KERNELS, metavar="TILE-WARPS-STAGES")
    parser.add_argument("--under-ncu", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    rows: list[Row] = []
    for shape in arguments.shapes:
        product = Product(shape)
        cases = cases_of(product, arguments.libraries, arguments.triton)
        if arguments.under_ncu:
            launch_for_ncu(cases)
            continue
        product.check(cases)
        add_times(cases)
        for row, _ in cases:
            rows.append({**row, "case": len(rows), "gpu": arguments.gpu})
        write_table(arguments.output, rows)
        print(f"{shape}: timed {len(cases)} cases", flush=True)
    if not arguments.under_ncu:
        add_counters(rows)
        write_table(arguments.output, rows)


if __name__ == "__main__":
    main()
