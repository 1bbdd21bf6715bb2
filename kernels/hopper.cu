/* D = A B^T for bf16, fp16 and e4m3 on Hopper, under any scheduler. Run it with `tilesim measure`
 * and kernel kind tilesim_hopper.
 *
 * A CTA has three roles, joined by rings of barriers in shared memory:
 *
 *   the dealer, a warp, asks the scheduler for work tiles ahead of time;
 *   two loaders, a warp each for A and B, have TMA fetch the boxes into the stages;
 *   the math warpgroups multiply with wgmma, and write the results out.
 *
 * A stage holds, for each 128 bytes of the tile's K, a box of A and then one of B. wgmma reads 64
 * rows of A even where the tile or the problem has fewer. The other rows hold whatever lies there,
 * and their results are dropped; so are those of columns past the edge.
 *
 * wgmma has 64 rows, but nearly any number of columns. So for a tile whose height is no power of 2,
 * the operands change places, and the epilogue transposes. */
#include "kernels/hopper_epilogue.cuh"
#include "kernels/hopper_feed.cuh"
#include "kernels/reduce.cuh"
#include "kernels/wgmma.cuh"

namespace
{

constexpr int MMA_ROWS = 64, MMA_K_BYTES = 32, GROUP_WARPS = 4;
constexpr int DEALER_WARP = LOADERS, LOAD_REGISTERS = 56, MATH_REGISTERS = 224;
constexpr int BUFFER_BYTES = TS_MAX_MATH_WARPS * WARP_BUFFERS * CHUNK_BYTES;
constexpr int CONTROL_BYTES = TS_HOPPER_EXTRA_SMEM_BYTES - BUFFER_BYTES;
constexpr uint32_t LATEST_SEND_STEP = 8, TICKET_LEAD = 2;
static_assert(QUEUE_LENGTH == LOADERS, "each loader sets up one place in the queue");
static_assert(sizeof(control) <= CONTROL_BYTES, "");

/* A math warp's view of the stages. Any CTA of the cluster may fill one, so each warpgroup tells
 * every CTA when it is free: lane r of one of its warps tells CTA r. */
struct pipeline {
    uint64_t *filled;
    uint32_t freed; /* in this lane's CTA */
    bool frees;     /* whether this lane tells one */
    uint32_t a, b;  /* the first stage's boxes, as descriptors count */
    ring stage;
    uint32_t step;   /* k-blocks of this work tile so far */
    uint32_t in_use; /* the stage of the last of them */

    __device__ void free(uint32_t index) const
    {
        if (frees)
            arrive_in_cluster(freed + index * sizeof(uint64_t));
    }
};

/* Runs k-blocks up to `end`, each of DEPTH boxes, and leaves the last in flight. A warpgroup has
 * DOWN instructions of 64 rows by N columns. A stage is freed as soon as the next k-block's first
 * instructions are there to keep the tensor cores busy. */
template <int DOWN, int N, ts_dtype TYPE, int DEPTH>
__device__ void multiply(const hopper_args &args, pipeline &line, uint32_t end, float *sums)
{
#pragma unroll 1
    do {
        uint32_t at = line.stage.index * (args.stage_bytes / 16);
        wait_unbounded(line.filled + line.stage.index, line.stage.lap);
        wgmma_begin();
#pragma unroll
        for (int box = 0; box < DEPTH; box++, at += args.pair_bytes / 16)
#pragma unroll
            for (int k = 0; k < ROW_BYTES; k += MMA_K_BYTES) {
#pragma unroll
                for (int down = 0; down < DOWN; down++)
                    wgmma<N, TYPE>(
                        sums + down * N / 2,
                        descriptor_at(line.a + at + (down * MMA_ROWS * ROW_BYTES + k) / 16),
                        descriptor_at(line.b + at + k / 16), box > 0 || k > 0 || line.step > 0);
                if (box == 0 && k == 0) {
                    wgmma_commit();
                    wgmma_wait<1>();
                    if (line.step > 0)
                        line.free(line.in_use);
                }
            }
        wgmma_commit();
        line.in_use = line.stage.index;
        line.stage.advance(args.stages);
    } while (++line.step < end);
}

template <int DOWN, int N, ts_dtype TYPE>
__device__ void multiply_at_depth(const hopper_args &args, pipeline &line, uint32_t end,
                                  float *sums)
{
    if (DOWN * N <= TS_HOPPER_WIDEST_AT_512 && args.depth == 4)
        multiply<DOWN, N, TYPE, 4>(args, line, end, sums);
    else if (DOWN * N <= TS_HOPPER_WIDEST_AT_256 && args.depth == 2)
        multiply<DOWN, N, TYPE, 2>(args, line, end, sums);
    else
        multiply<DOWN, N, TYPE, 1>(args, line, end, sums);
}

/* The k-blocks after which a warp may take its ticket; k_count or more for after the mainloop. A
 * ticket promises sums without a wait for another tile's. Once a warp is through the ring of
 * stages, all warps of its cluster have left the tile before. */
__device__ uint32_t ticket_step(const hopper_args &args, const work_tile &p, bool first_tile)
{
    uint32_t earliest = first_tile ? 1 : args.stages + 1;
    return p.split_tile == NOTHING ? p.k_count
                                   : max(p.k_count, earliest + TICKET_LEAD) - TICKET_LEAD;
}

/* Whether a row of the tile, as wgmma sees it, lies within the output. */
__device__ bool is_real(const hopper_args &args, const work_tile &p, uint32_t row)
{
    return row < args.mma_rows && p.row + (args.swapped ? 0 : row) < p.row_end &&
           p.col + (args.swapped ? row : 0) < args.n;
}

template <int DOWN, int N>
__device__ __forceinline__ void compute(const hopper_args &args, control &c, uint32_t stages,
                                        uint8_t *buffers, uint32_t warp)
{
    constexpr int IN_FLIGHT = DOWN * N <= 128 ? 32 : DOWN * N <= 192 ? 16 : 8;
    uint32_t lane = threadIdx.x % WARP, group_row = warp / GROUP_WARPS * DOWN * MMA_ROWS;
    uint32_t warp_row = group_row + warp % GROUP_WARPS * CHUNK_ROWS,
             b_boxes = stages + args.tile_m * ROW_BYTES;
    bool frees = lane < args.cluster_size && lane % GROUP_WARPS == warp % GROUP_WARPS,
         first_tile = true;
    pipeline line = {c.filled, in_block(shared_address(c.freed), frees ? lane : 0), frees,
                     box_address((args.swapped ? b_boxes : stages) + group_row * ROW_BYTES),
                     box_address(args.swapped ? stages : b_boxes)};
    epilogue<DOWN, N> out(args, buffers);
    float sums[DOWN * N / 2] = {};
    for (ring slot;; slot.advance(QUEUE_LENGTH), first_tile = false) {
        wait_unbounded(&c.dealt[slot.index], slot.lap);
        work_tile p = c.queue[slot.index].p;
        duty what = c.queue[slot.index].what;
        arrive(&c.taken[slot.index]);
        if (what == STOP)
            break;
        uint32_t record = warp == 0 && lane == 0 ? p.record : NOTHING;
        stamp(args, record, &ts_record::start_ns);
        if (what == IDLE || p.k_count == 0 || (args.spares_rows && !is_real(args, p, group_row))) {
            for (uint32_t step = 0; step < p.k_count; step++, line.stage.advance(args.stages)) {
                wait_unbounded(&c.filled[line.stage.index], line.stage.lap);
                meet_in_warpgroup(warp / GROUP_WARPS);
                line.free(line.stage.index);
            }
            stamp(args, record, &ts_record::loop_end_ns);
            stamp(args, record, &ts_record::end_ns);
            continue;
        }
        bool has_rows = is_real(args, p, warp_row);
        share claim = share_of(args, has_rows ? p.split_tile : NOTHING);
        uint32_t send_at = min(p.k_count / 2, LATEST_SEND_STEP) + 1;
        uint32_t ticket_at = ticket_step(args, p, first_tile);
        pin(sums);
        line.step = 0;
#pragma unroll 1
        do {
            uint32_t end = out.HOLDS && line.step < send_at ? send_at : p.k_count;
            end = line.step < ticket_at ? min(end, ticket_at) : end;
            if (args.dtype == TS_BF16)
                multiply_at_depth<DOWN, N, TS_BF16>(args, line, end, sums);
            else if (args.dtype == TS_FP16)
                multiply_at_depth<DOWN, N, TS_FP16>(args, line, end, sums);
            else
                multiply_at_depth<DOWN, N, TS_E4M3>(args, line, end, sums);
            if (end == send_at)
                out.send_held();
            if (end == ticket_at && end < p.k_count)
                take_ticket(args, p.split_tile, warp, claim);
        } while (line.step < p.k_count);
        wgmma_wait<0>();
        pin(sums);
        line.free(line.in_use);
        if (ticket_at >= p.k_count)
            take_ticket(args, p.split_tile, warp, claim);
        stamp(args, record, &ts_record::loop_end_ns);
        if (has_rows && reduce<IN_FLIGHT>(args, warp, claim, sums))
            out.take(p, warp_row, sums);
        stamp(args, record, &ts_record::end_ns);
    }
    out.send_held();
    wait_until_stores_are_read();
}

__device__ __forceinline__ void compute_at_width(const hopper_args &args, control &c,
                                                 uint32_t stages, uint8_t *buffers, uint32_t warp)
{
#ifdef TS_ONLY_TILE_N
    constexpr int WIDTH = TS_HOPPER_SWAPS(TS_ONLY_TILE_M) ? TS_ONLY_TILE_M : TS_ONLY_TILE_N;
    return compute<(TS_ONLY_TILE_M == 256 ? 2 : 1), WIDTH>(args, c, stages, buffers, warp);
#else
#define WIDTH(n)                                                                                   \
    case n:                                                                                        \
        return compute<1, n>(args, c, stages, buffers, warp);
    switch (args.mma_rows > 128 ? 0 : args.mma_cols) {
        TS_HOPPER_WIDTHS(WIDTH)
    default:
        return compute<2, 128>(args, c, stages, buffers, warp);
    }
#endif
}

/* A warp sets up one barrier at a time, so all but the dealer take a part. */
__device__ void set_up(const hopper_args &args, control &c, uint32_t warp)
{
    if (warp < LOADERS) {
        prefetch_map(&args.maps[warp][0]);
        prefetch_map(&args.maps[warp][1]);
        barrier_init(&c.dealt[warp], 1);
        barrier_init(&c.taken[warp], (args.math_warps + LOADERS) * WARP);
    } else if (warp < GROUP_WARPS) {
        prefetch_map(&args.out_map);
        barrier_init(&c.begun, 1);
        barrier_init(&c.placed, 1);
    } else {
#pragma unroll 1
        for (uint32_t i = warp - GROUP_WARPS; i < args.stages; i += TS_MAX_MATH_WARPS) {
            barrier_init(&c.filled[i], LOADERS);
            barrier_init(&c.freed[i], args.math_warps / GROUP_WARPS * args.cluster_size);
        }
    }
    publish_barriers();
}

__global__ __launch_bounds__(TS_HOPPER_THREADS,
                             1) void tilesim_hopper(const __grid_constant__ hopper_args args)
{
    extern __shared__ __align__(1024) uint8_t memory[];
    control &c = *(control *)memory;
    uint32_t stages = shared_address(memory + CONTROL_BYTES);
    uint32_t warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0), position = cluster_number();
    hopper_turn first_turn;
    if (warp != DEALER_WARP) {
        if (elected())
            set_up(args, c, warp);
    } else if (!args.placed) {
        first_turn = *first_turns_of(args, position);
    } else if (cluster_rank() == 0 && threadIdx.x % WARP == 0) {
        position = claim_position(args);
    }
    __syncwarp();
    __syncthreads();
    /* No CTA may touch another's barriers before they exist. */
    if (args.cluster_size > 1)
        cluster_arrive();
    if (warp == DEALER_WARP && !args.placed)
        hand_over_first(args, c, position, first_turn);
    if (args.cluster_size > 1)
        cluster_wait();
    if (warp < GROUP_WARPS) {
        shrink_registers<LOAD_REGISTERS>();
        if (warp == DEALER_WARP && args.placed) {
            position = share_position(args, c, position);
            hand_over_first(args, c, position, *first_turns_of(args, position));
        }
        if (warp == DEALER_WARP)
            deal(args, c, position);
        else if (warp < LOADERS)
            load(args, c, stages, warp);
    } else {
        grow_registers<MATH_REGISTERS>();
        warp -= GROUP_WARPS;
        uint8_t *buffers = memory + CONTROL_BYTES + args.stages * args.stage_bytes +
                           warp * WARP_BUFFERS * CHUNK_BYTES;
        if (warp >= args.math_warps)
            return;
        compute_at_width(args, c, stages, buffers, warp);
    }
}

} // namespace

const void *hopper_function()
{
    return (const void *)tilesim_hopper;
}
