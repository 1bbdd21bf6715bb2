/* What a CTA of tilesim_hopper does in one turn. The host works out the first few, and the dealer
 * warp the rest. */
#ifndef TS_HOPPER_TURN_CUH
#define TS_HOPPER_TURN_CUH

#include "kernels/work_tile.cuh"

/* A CTA without work still has to free its stages for the others of its cluster: it idles. */
enum duty : uint32_t { WORK, IDLE, STOP };

/* What a CTA fetches of A or B in each k-block. The CTAs that share a box take turns at its pieces,
 * and each multicasts its pieces to all. */
struct source {
    uint32_t to, row, batch; /* of this CTA's first piece; `to` counts from the start of a stage */
    uint32_t bytes;          /* that arrive here, from all of them */
    uint16_t ranks, edge;    /* those CTAs; 1 if the box is the last tile's */
    uint16_t pieces, step_rows;
};

struct alignas(16) hopper_turn {
    work_tile p;
    duty what;
    source sources[2];
};

__host__ __device__ inline uint32_t count_bits(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

/* `operand` is 0 for A and 1 for B. `ranks` need the same box; none if this CTA idles.
 * Nothing is fetched from beyond the operand's edge. */
__host__ __device__ inline source source_of(const kernel_args &args, const work_tile &p,
                                            uint32_t operand, uint32_t ranks, uint32_t rank)
{
    uint32_t sharers = count_bits(ranks), before = count_bits(ranks & ((1U << rank) - 1));
    uint32_t start = operand ? p.col : p.row, extent = operand ? args.n : args.m;
    bool edge = start + args.boxes[operand][0].all > extent;
    box_rows box = args.boxes[operand][edge];
    uint32_t rows = sharers && start < extent ? box.all : 0, first = before * box.piece;
    source s = {.to = (operand * args.tile_m + first) * ROW_BYTES,
                .row = start + first,
                .batch = operand ? p.b_batch : p.a_batch,
                .bytes = args.depth * rows * ROW_BYTES,
                .ranks = (uint16_t)ranks,
                .edge = edge,
                .step_rows = (uint16_t)(sharers * box.piece)};
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (; first < rows; first += s.step_rows)
        s.pieces++;
    return s;
}

#endif
