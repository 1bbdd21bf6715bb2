version: 1
name: stored kind
validated: false
math_warps: {value: 4, unit: count, source: datasheet}
load_warps: {value: 0, unit: count, source: datasheet}
consumers: {value: 1, unit: count, source: datasheet}
multicast: {value: 0, unit: flag, source: datasheet}
default_stages: {value: 3, unit: count, source: datasheet}
fixed_registers: {value: 0, unit: count, source: datasheet}
base_registers: {value: 56, unit: count, source: measured}
extra_smem_bytes: {value: 0, unit: bytes, source: measured}
operand_rows: {value: 64, unit: elements, source: datasheet}
any_width: {value: 1, unit: flag, source: datasheet}
tensor_efficiency: {value: 0.99, unit: fraction, source: assumed}
copy_cycles: {value: 6.691, unit: cycles/KiB, source: fitted}
drain: {value: 1.497, unit: instructions, source: fitted}
blocking_share: {value: 0.7081, unit: fraction, source: fitted}
issue_cycles: {value: 0, unit: cycles, source: assumed}
release_lag: {value: 0.5, unit: fraction, source: assumed}
prologue_cycles: {value: 1856, unit: cycles, source: fitted}
tile_cycles: {value: 1061, unit: cycles, source: fitted}
store_cycles: {value: 30.85, unit: cycles/KiB, source: fitted}
reduction_cycles: {value: 80, unit: cycles/KiB, source: assumed}
