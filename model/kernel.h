/* A kernel kind is a way of writing a kernel, read from a data file. A kernel is a kind with a
 * tile, a cluster and a pipeline depth. */
#ifndef TS_KERNEL_H
#define TS_KERNEL_H

#include "model/gpu.h"

/* X(name, unit, least, most, flags, meaning) */
/* clang-format off */
#define TS_KIND_CONSTANTS(X) \
    X(math_warps, "count", 1, 32, TS_WHOLE, "warps that do arithmetic, unless num_warps says otherwise") \
    X(load_warps, "count", 0, 32, TS_WHOLE, "further warps that only load") \
    X(consumers, "count", 1, 2, TS_WHOLE, "tiles a CTA holds at once; with 2, an epilogue overlaps the next mainloop") \
    X(multicast, "flag", 0, 1, TS_WHOLE, "whether a cluster's CTAs share boxes") \
    X(mma_ctas, "count", 0, 2, TS_ADDED | TS_WHOLE, "CTAs that issue one tcgen05 instruction together; 0 in a kernel that is not written for Blackwell") \
    X(instruction_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "the least time from one matrix instruction to the next, with tcgen05 or under warp_mma") \
    X(fixup_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "for which the last part of a split tile waits on the others' flags and sums") \
    X(spans_scales, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether a k-block may be deeper than one block scale") \
    X(default_stages, "count", 0, 64, TS_WHOLE, "pipeline depth unless given; 0 takes all that fit") \
    X(fixed_registers, "count", 0, 1024, TS_WHOLE, "registers of every thread; 0 estimates them from the tile") \
    X(base_registers, "count", 0, 1024, TS_WHOLE, "registers a thread needs beside its accumulators") \
    X(extra_smem_bytes, "bytes", 0, 1 << 20, TS_WHOLE, "shared memory beside the pipeline's stages") \
    X(operand_rows, "elements", 1, 4096, TS_WHOLE, "output rows that share one read of B from shared memory") \
    X(any_width, "flag", 0, 1, TS_WHOLE, "whether one matrix instruction spans a tile of any width; otherwise they are a power of 2, 96 or 192 wide, and each reads A again") \
    X(warp_mma, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether it follows Triton: tiles under 64 rows use a single warp's instruction (mma.sync), and with that instruction it keeps one buffer fewer than `stages`") \
    X(multistage, "flag", 0, 1, TS_ADDED | TS_WHOLE, "under warp_mma, whether it follows CUTLASS 2 instead: always mma.sync, a buffer for every stage, and loads issued between matrix instructions") \
    X(swap_bits, "bits", 0, 32, TS_ADDED | TS_WHOLE, "for types up to this wide, it multiplies the transposes if a tile has under 64 rows and at least 64 columns") \
    X(swaps_any_height, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether it multiplies the transposes if a tile's rows are no power of 2") \
    X(wraps, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether rows and columns past the edge are read again from the first ones, not masked") \
    X(trims_rows, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether a tile at the edge of the output loads only the rows of A and B that exist, so that TMA fills in no zeros") \
    X(overlaps_launches, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether launches that repeat use programmatic dependent launch, so that CTAs take SMs in the order that those come free") \
    X(kept_l2_share, "fraction", 0, 1, TS_ADDED, "cold weights larger than A are loaded evict-first if A and the output take at most this share of L2, where those then stay") \
    X(align_cycles, "cycles", 0, 4096, TS_ADDED | TS_WHOLE, "0, or a power of 2: clusters that are numbered by their place issue loads at multiples of this, if a k-block is twice as long") \
    X(sorts_rows, "flag", 0, 1, TS_ADDED | TS_WHOLE, "whether it is a fused MoE kernel: it gathers rows through a sorted list, and its grid is sized for the worst case") \
    X(load_registers, "count", 0, 100, TS_ADDED, "further registers for each 16 bytes of a k-block that a thread loads") \
    X(unpack_registers, "count", 0, 100, TS_ADDED, "further registers for each weight of a k-block that a thread unpacks") \
    X(tensor_efficiency, "fraction", 0.001, 1, TS_FIT | TS_FINE, "share of the peak rate that the matrix instructions reach; elementwise, outputs over peak fp32 instructions") \
    X(copy_cycles, "cycles/KiB", 0, 1e5, TS_FIT | TS_FINE, "mainloop time for each KiB that the math warps load themselves, 0 where TMA loads; attention, for each KiB of output that they store without it") \
    X(drain, "instructions", 0, 100, TS_FIT, "matrix instructions as wide as the tile, for each warpgroup, that all warps then wait out in each k-block") \
    X(issue_cycles, "cycles", 0, 1e5, TS_FIT, "a pause in each k-block of a warpgroup, which the CTA's other warpgroups can fill") \
    X(loader_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "the least time in which a warp that only loads can issue a k-block") \
    X(wait_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "a pause of the whole CTA in each k-block whose instructions it waits for, which other CTAs can fill") \
    X(serial_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "for each warp, a pause in each k-block of a tile with 256 columns, whose matrix instructions the compiler serialises") \
    X(load_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "an SM's time to issue one warp's load in the mainloop, with its address and mask") \
    X(scale_cycles, "cycles", 0, 1e5, TS_ADDED | TS_FIT, "an SM's time for one warp to fetch its block scales in a k-block") \
    X(smem_write_cost, "ratio", 0, 10, TS_ADDED | TS_FIT, "shared memory's time to take in a byte of a stage, over its time to give one out; 0 where that never shows") \
    X(unpack_cycles, "cycles", 0, 1e3, TS_ADDED | TS_FIT, "an SM's time to load, unpack and scale one narrow weight") \
    X(contention, "fraction", 0, 1, TS_ADDED | TS_FIT, "share of each other CTA's k-block that a CTA on the same SM waits out") \
    X(blocking_share, "fraction", 0, 1, TS_FIT, "share of copy_cycles, drain, issue_cycles and serial_cycles, and under warp_mma of store_cycles, that holds up other CTAs too") \
    X(release_lag, "fraction", 0, 1, TS_FIT, "how far the next k-block has run when a stage is loaded again") \
    X(prologue_cycles, "cycles", 0, 1e6, TS_FIT, "from a CTA's start to its first load") \
    X(gap_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "under overlaps_launches, what a launch loses when it follows another without overlap") \
    X(claim_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "what finding a cluster's place on the chip adds to its start") \
    X(lookups, "count", 0, 100, TS_ADDED | TS_FIT, "round trips to L2, one after another, in which a CTA finds its rows in the sorted list") \
    X(setup_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "under warp_mma, an SM's time for a CTA's addresses and masks, which holds up other CTAs") \
    X(cluster_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "what starting a cluster and its barrier add to that") \
    X(tile_cycles, "cycles", 0, 1e6, TS_FIT, "an epilogue's fixed part, and changing tiles") \
    X(store_cycles, "cycles/KiB", 0, 1e5, TS_FIT, "an epilogue's time for each KiB of output") \
    X(last_store_cycles, "cycles/KiB", 0, 1e5, TS_ADDED | TS_FIT, "further time for each KiB of a CTA's last tile, whose stores no mainloop hides") \
    X(reduction_cycles, "cycles/KiB", 0, 1e5, TS_FIT, "writing or reading a KiB of partial results") \
    X(exit_cycles, "cycles", 0, 1e6, TS_FIT | TS_ADDED, "for which a CTA that finds no work holds its place") \
    X(softmax_cycles, "cycles/score", 0, 1e3, TS_FIT | TS_FINE | TS_ADDED, "attention: an SM's time for the softmax of one score; 0 in any other kernel") \
    X(softmax_exposed, "fraction", 0, 1, TS_FIT | TS_ADDED, "attention: share of the shorter of the softmax and the products that the other does not hide") \
    X(softmax_energy, "pJ/score", 0, 1e4, TS_FIT | TS_ADDED, "attention: energy of the softmax") \
    X(mask_cycles, "cycles/score", 0, 1e3, TS_FIT | TS_ADDED, "attention: further time in a K/V block that is masked") \
    X(pack_cycles, "cycles/row", 0, 1e3, TS_FIT | TS_ADDED, "attention: finding and copying a packed row of Q, where TMA does not") \
    X(overlaps_tiles, "flag", 0, 1, TS_ADDED | TS_WHOLE, "attention: whether a tile's first product runs with the last of the tile before") \
    X(single_tile_cost, "fraction", 0, 1, TS_FIT | TS_ADDED, "attention: by how much a k-block is longer when the kernel is compiled for one tile a CTA") \
    X(page_cycles, "cycles/KiB", 0, 1e5, TS_FIT | TS_ADDED, "attention: issue slots taken from the softmax to copy K/V pages that TMA cannot load") \
    X(prepare_us, "us", 0, 1e3, TS_FIT | TS_ADDED, "attention: the kernel that sorts a ragged batch beforehand") \
    X(gather_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "from the last part of a split tile storing its sums until another can add them; above 0, the parts store side by side and the last reads them all, and do not take turns") \
    X(ticket_cycles, "cycles", 0, 1e6, TS_ADDED | TS_FIT, "under gather_cycles, a part's wait to learn whether it is the last, if its mainloop is too short to hide that") \
    X(atomic_cycles, "cycles/KiB", 0, 1e5, TS_ADDED | TS_FIT, "adding a KiB to the output with atomics; above 0, the parts of a split tile do so and use no workspace") \
    X(activation_cycles, "cycles", 0, 1e3, TS_ADDED | TS_FIT, "an SM's time for one GELU or SiLU")
/* clang-format on */

enum { TS_KIND_CONSTANT_COUNT = 0 TS_KIND_CONSTANTS(TS_CONSTANT_ONE) };
extern const ts_constant ts_kind_constants[TS_KIND_CONSTANT_COUNT];

typedef struct {
    char name[TS_NAME_BYTES];
    bool validated; /* compared with measurements of such a kernel */
    TS_KIND_CONSTANTS(TS_CONSTANT_MEMBER)
    ts_source sources[TS_KIND_CONSTANT_COUNT];
} ts_kernel_kind;

#define TS_MAX_TILE 4096
#define TS_MAX_STAGES 64

typedef struct {
    const ts_kernel_kind *kind; /* borrowed */
    uint32_t tile_m, tile_n, tile_k;
    uint32_t cluster_m, cluster_n;
    uint32_t stages, num_warps, threads, registers, smem_bytes; /* 0 asks for an estimate */
    const char *unmodelled; /* what an imported kernel does that its kind does not, or NULL */
} ts_kernel;

/* What a tile needs, whatever the kernel. */
typedef struct {
    double stage_bytes, resident_bytes; /* shared memory for each stage, and beside the stages */
    double accumulators, working;       /* 32-bit registers over all threads: those, and others */
    double tensor_memory;               /* accumulators that are there instead */
    uint32_t unbuffered_stages;         /* stages that take no shared memory */
} ts_footprint;

/* What one CTA takes from its SM. */
typedef struct {
    uint32_t stages, math_warps, threads, registers, smem_bytes;
    uint32_t spilled_registers; /* of a thread; always an estimate */
    uint32_t ctas_per_sm;
    const char *bound_by; /* the resource that sets ctas_per_sm */
} ts_occupancy;

/* As given, or as is usual for a tile with so many accumulators. */
uint32_t ts_kernel_math_warps(const ts_kernel *kernel, const ts_gpu *gpu, double accumulators);

/* Fails with TS_CANNOT_LAUNCH, naming the resource, when no CTA fits an SM. */
bool ts_kernel_occupancy(const ts_kernel *kernel, const ts_gpu *gpu, ts_footprint footprint,
                         ts_occupancy *occupancy, ts_error *err);

#endif
