# kernels/hopper.cu: TMA and wgmma, with an epilogue that mostly overlaps the next mainloop.
# Fitted to scenarios/measured/hopper-h100.csv.
version: 1
name: tilesim_hopper
validated: true
math_warps: {value: 8, unit: count, source: datasheet}
load_warps: {value: 4, unit: count, source: datasheet}
consumers: {value: 1, unit: count, source: datasheet}
multicast: {value: 1, unit: flag, source: datasheet}
default_stages: {value: 0, unit: count, source: datasheet}
fixed_registers: {value: 168, unit: count, source: measured}
base_registers: {value: 40, unit: count, source: assumed}
extra_smem_bytes: {value: 33792, unit: bytes, source: measured}
operand_rows: {value: 64, unit: elements, source: datasheet}
any_width: {value: 1, unit: flag, source: datasheet}
trims_rows: {value: 1, unit: flag, source: datasheet}
swaps_any_height: {value: 1, unit: flag, source: datasheet}
overlaps_launches: {value: 1, unit: flag, source: datasheet}
kept_l2_share: {value: 0.33, unit: fraction, source: assumed}
align_cycles: {value: 512, unit: cycles, source: fitted, note: the fastest of 256 to 1024 on two shapes}
tensor_efficiency: {value: 0.99, unit: fraction, source: assumed}
copy_cycles: {value: 0, unit: cycles/KiB, source: datasheet}
drain: {value: 0, unit: instructions, source: assumed}
blocking_share: {value: 0.0, unit: fraction, source: assumed}
issue_cycles: {value: 55.57, unit: cycles, source: fitted}
loader_cycles: {value: 221.7, unit: cycles, source: fitted}
smem_write_cost: {value: 0.4174, unit: ratio, source: fitted}
release_lag: {value: 0.9976, unit: fraction, source: fitted}
prologue_cycles: {value: 647.9, unit: cycles, source: fitted}
gap_cycles: {value: 1125, unit: cycles, source: fitted}
claim_cycles: {value: 2345, unit: cycles, source: fitted}
cluster_cycles: {value: 776.8, unit: cycles, source: fitted}
tile_cycles: {value: 332.5, unit: cycles, source: fitted}
store_cycles: {value: 25.58, unit: cycles/KiB, source: fitted}
last_store_cycles: {value: 17.79, unit: cycles/KiB, source: fitted}
reduction_cycles: {value: 16.32, unit: cycles/KiB, source: fitted}
gather_cycles: {value: 1727, unit: cycles, source: fitted}
ticket_cycles: {value: 1715, unit: cycles, source: fitted}
