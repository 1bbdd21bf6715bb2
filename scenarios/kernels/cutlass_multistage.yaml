# CUTLASS's kernel for Ampere and Ada: every warp loads with cp.async, and multiplies with mma.sync.
# Set num_warps to the tile over the warp's shape: 4 for 128x128 with 64x64 warps. No such kernel has
# been measured. On Hopper, where mma.sync is well short of the peak rate, use tilesim_portable.
version: 1
name: cutlass_multistage
validated: false
base: triton
math_warps: {value: 8, unit: count, source: assumed, note: a 128x256 tile of 64x64 warps}
default_stages: {value: 3, unit: count, source: assumed}
base_registers: {value: 96, unit: count, source: assumed, note: operands pass through registers}
tensor_efficiency: {value: 0.95, unit: fraction, source: assumed}
copy_cycles: {value: 1.6, unit: cycles/KiB, source: assumed, note: loads are issued between matrix instructions}
drain: {value: 0, unit: instructions, source: assumed}
release_lag: {value: 0, unit: fraction, source: assumed}
