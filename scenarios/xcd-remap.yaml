# An MI300X deals consecutive blocks to its eight dies, and each die has its own L2.
#
#     tilesim scenarios/xcd-remap.yaml
#
# Neighbouring tiles therefore land on different dies, and each die fetches their operands for
# itself. The XCD remap renumbers the blocks so that a die takes a contiguous run of tiles.
gpu: mi300x
problem: {m: 4096, n: 14336, k: 4096, dtype: fp16}
kernel: {kind: triton, tile: [128, 128, 32], stages: 4, num_warps: 4}

strategies:
  - {name: remapped, scheduler: aiter_xcd, group_size_m: 8}
  - {name: not remapped, scheduler: triton_grouped, group_size_m: 8}
  - ck_grouped_m01_adapt
  - ck_m01_adapt
