/* Adds up the work tiles of a split tile. Every warp settles its own part of the tile:
 *
 *     near the end of the mainloop, take a ticket
 *     unless it is the tile's last:  store the sums in the ticket's place in the workspace
 *     otherwise:                     read the other places until all hold this launch's sums
 *
 * The lowest bit of each sum tells one launch's from the last one's. So this costs one store and
 * one load, with no fence and nothing to clear. A warp waits only for warps that hold a ticket, and
 * those wait for nothing, so no order can deadlock. */
#ifndef TS_REDUCE_CUH
#define TS_REDUCE_CUH

#include "kernels/work_tile.cuh"

struct share {
    uint32_t first, others; /* the tile's places; no others if it is whole */
    uint32_t ticket;        /* in lane 0 */
};

__device__ inline share share_of(const kernel_args &args, uint32_t tile)
{
    if (tile == NOTHING)
        return {};
    uint32_t first = args.first_partial[tile];
    return {first, args.first_partial[tile + 1] - first - 1};
}

/* The count runs through the tickets of an even launch and then of an odd one. */
__device__ inline void take_ticket(const kernel_args &args, uint32_t tile, uint32_t warp, share &s)
{
    if (s.others && threadIdx.x % WARP == 0)
        s.ticket =
            atomicInc(args.tickets + (size_t)tile * TS_MAX_MATH_WARPS + warp, 2 * s.others + 1);
}

__device__ inline uint4 load_shared_with_gpu(const uint4 *from)
{
    uint4 v;
    asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(from)
                 : "memory");
    return v;
}

__device__ inline void store_shared_with_gpu(uint4 *to, uint4 v)
{
    asm volatile("st.relaxed.gpu.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(v.x),
                 "r"(v.y), "r"(v.z), "r"(v.w)
                 : "memory");
}

/* Adds VECTORS vectors from each of up to PLACES places, with all their loads in flight at once.
 * After some ten seconds it gives up, and takes what is there. */
template <int VECTORS, int PLACES>
__device__ inline void collect(const uint4 *from, uint32_t stride, uint32_t places, uint32_t odd,
                               float *sums)
{
    uint4 parts[PLACES][VECTORS];
#pragma unroll
    for (int i = 0; i < PLACES * VECTORS; i++)
        parts[i / VECTORS][i % VECTORS] = {odd, odd, odd, odd};
#pragma unroll 1
    for (uint32_t stale = 1, tries = 1 << 24; stale % 2 && tries; tries--) {
        stale = 0;
#pragma unroll
        for (int place = 0; place < PLACES; place++)
#pragma unroll
            for (int i = 0; i < VECTORS; i++)
                if (place == 0 || place < places)
                    parts[place][i] = load_shared_with_gpu(from + place * stride + i * WARP);
#pragma unroll
        for (int i = 0; i < PLACES * VECTORS; i++) {
            uint4 v = parts[i / VECTORS][i % VECTORS];
            stale |= (v.x ^ odd) | (v.y ^ odd) | (v.z ^ odd) | (v.w ^ odd);
        }
    }
    __syncwarp();
#pragma unroll
    for (int place = 0; place < PLACES; place++)
#pragma unroll
        for (int i = 0; i < VECTORS; i++) {
            sums[4 * i] += __uint_as_float(parts[place][i].x & ~1U);
            sums[4 * i + 1] += __uint_as_float(parts[place][i].y & ~1U);
            sums[4 * i + 2] += __uint_as_float(parts[place][i].z & ~1U);
            sums[4 * i + 3] += __uint_as_float(parts[place][i].w & ~1U);
        }
}

/* Returns whether `sums` now hold the whole of K, and so are this warp's to write out. It has
 * registers for IN_FLIGHT vectors. */
template <int IN_FLIGHT, int COUNT>
__device__ inline bool reduce(const kernel_args &args, uint32_t warp, share s, float (&sums)[COUNT])
{
    constexpr int VECTORS = COUNT / 4, BATCH = VECTORS < IN_FLIGHT ? VECTORS : IN_FLIGHT;
    constexpr int MOST_PLACES = 7; /* the addresses of more would spill */
    constexpr int PLACES = IN_FLIGHT / BATCH < MOST_PLACES ? IN_FLIGHT / BATCH : MOST_PLACES,
                  REST = VECTORS % BATCH;
    if (!s.others)
        return true;
    uint32_t stride = args.tile_m * args.tile_n / 4;
    uint4 *place =
        args.partials + (size_t)s.first * stride + warp * VECTORS * WARP + threadIdx.x % WARP;
    uint32_t ticket = __shfl_sync(ALL_LANES, s.ticket, 0), odd = ticket > s.others;
    ticket -= odd * (s.others + 1);
    if (ticket < s.others) {
        auto bits = [&](int i) { return (__float_as_uint(sums[i]) & ~1U) | odd; };
        place += ticket * stride;
#pragma unroll
        for (int i = 0; i < COUNT; i += 4)
            store_shared_with_gpu(place + i / 4 * WARP,
                                  {bits(i), bits(i + 1), bits(i + 2), bits(i + 3)});
        return false;
    }
#pragma unroll 1
    for (int left = s.others; left > 0; left -= PLACES, place += PLACES * stride) {
#pragma unroll
        for (int i = 0; i < VECTORS - REST; i += BATCH)
            collect<BATCH, PLACES>(place + i * WARP, stride, left, odd, sums + 4 * i);
        if constexpr (REST > 0)
            collect<REST, 1>(place + (VECTORS - REST) * WARP, 0, 1, odd, sums + COUNT - 4 * REST);
    }
    return true;
}

#endif
