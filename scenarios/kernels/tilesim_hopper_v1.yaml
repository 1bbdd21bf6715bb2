# tilesim_hopper as it was in version 0.1, when tilesim-h100.csv and tilesim-h200.csv were measured.
# It can be simulated, but not run.
version: 1
name: tilesim_hopper_v1
base: tilesim_hopper
trims_rows: {value: 0, unit: flag, source: datasheet}
swaps_any_height: {value: 0, unit: flag, source: datasheet}
overlaps_launches: {value: 0, unit: flag, source: datasheet}
kept_l2_share: {value: 0, unit: fraction, source: datasheet}
align_cycles: {value: 0, unit: cycles, source: datasheet}
issue_cycles: {value: 177.7, unit: cycles, source: fitted}
release_lag: {value: 0.505, unit: fraction, source: fitted}
prologue_cycles: {value: 5628, unit: cycles, source: fitted}
cluster_cycles: {value: 0, unit: cycles, source: assumed}
tile_cycles: {value: 764.5, unit: cycles, source: fitted}
store_cycles: {value: 21.42, unit: cycles/KiB, source: fitted}
reduction_cycles: {value: 29.46, unit: cycles/KiB, source: fitted}
gather_cycles: {value: 0, unit: cycles, source: datasheet}
claim_cycles: {value: 0, unit: cycles, source: assumed}
loader_cycles: {value: 0, unit: cycles, source: assumed}
last_store_cycles: {value: 0, unit: cycles/KiB, source: assumed}
smem_write_cost: {value: 0, unit: ratio, source: assumed}
