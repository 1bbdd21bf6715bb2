/* The warps of tilesim_hopper that feed the others: the dealer and the two loaders. */
#ifndef TS_HOPPER_FEED_CUH
#define TS_HOPPER_FEED_CUH

#include "kernels/hopper_ptx.cuh"
#include "kernels/hopper_turn.cuh"

constexpr uint32_t LOADERS = 2, QUEUE_LENGTH = 2, FEW_K_BLOCKS = 16;

struct control {
    uint64_t filled[TS_HOPPER_MAX_STAGES], freed[TS_HOPPER_MAX_STAGES];
    uint64_t dealt[QUEUE_LENGTH], taken[QUEUE_LENGTH];
    uint64_t begun, placed; /* a loader has begun a work tile; `position` has come */
    hopper_turn queue[QUEUE_LENGTH];
    uint32_t position; /* in a placed grid */
};

/* A place in a ring of barriers, and the parity of the lap. */
struct ring {
    uint32_t index = 0, lap = 0;

    __device__ void advance(uint32_t length)
    {
        if (++index == length) {
            index = 0;
            lap ^= 1;
        }
    }
};

/* The leading CTA has claimed a position for its cluster, and tells the others. */
__device__ inline uint32_t share_position(const hopper_args &args, control &c, uint32_t claimed)
{
    uint32_t lane = threadIdx.x % WARP, position = __shfl_sync(ALL_LANES, claimed, 0);
    if (args.cluster_size == 1)
        return position;
    if (cluster_rank() == 0 && lane > 0 && lane < args.cluster_size)
        send_word(in_block(shared_address(&c.position), lane), position,
                  in_block(shared_address(&c.placed), lane));
    if (cluster_rank() == 0)
        return position;
    if (lane == 0)
        arrive_expecting(&c.placed, sizeof c.position);
    wait(&c.placed, 0);
    return c.position;
}

/* The CTA's first turns, if the host has worked those out. */
__device__ inline const hopper_turn *first_turns_of(const hopper_args &args, uint32_t position)
{
    uint32_t cta =
        position < args.first_turn_count ? position * args.cluster_size + cluster_rank() : 0;
    return args.first_turns + cta * args.known_turns;
}

__device__ inline void hand_over_first(const hopper_args &args, control &c, uint32_t position,
                                       const hopper_turn &turn)
{
    if (position < args.first_turn_count && elected()) {
        c.queue[0] = turn;
        arrive(&c.dealt[0]);
    }
    __syncwarp();
}

/* Lane r follows the schedule of the cluster's CTA r, so that every CTA knows, without a
 * message, which others share its boxes. */
__device__ inline hopper_turn turn_of(const hopper_args &args, const ts_work &work, bool yielded,
                                      uint32_t rank)
{
    bool busy = yielded && work.padding != TS_SKIPPED;
    hopper_turn t = {};
    if (busy)
        t.p = locate(args, work, args.group_starts);
    t.what = busy ? WORK : IDLE;
    t.p.k_count = __reduce_max_sync(ALL_LANES, t.p.k_count);
    t.p.record = NOTHING;
    bool alike = (work.batch == __shfl_sync(ALL_LANES, work.batch, rank)) & busy;
    t.sources[0].ranks =
        __ballot_sync(ALL_LANES, (work.row == __shfl_sync(ALL_LANES, work.row, rank)) & alike);
    t.sources[1].ranks =
        __ballot_sync(ALL_LANES, (work.col == __shfl_sync(ALL_LANES, work.col, rank)) & alike);
    return t;
}

__device__ inline void deal(const hopper_args &args, control &c, uint32_t position)
{
    uint32_t lane = threadIdx.x % WARP, rank = cluster_rank(), dealt = 0, ticket = 0;
    ring slot;
    /* A dynamic schedule draws the next work tile once a loader has begun this one. Drawing earlier
     * would claim work that a free cluster could start sooner. */
    auto go_on = [&] {
        if (args.dynamic && lane == rank)
            wait(&c.begun, dealt % 2);
        __syncwarp();
        slot.advance(QUEUE_LENGTH);
        dealt++;
    };
    auto hand_over = [&](const hopper_turn &t) {
        if (lane == rank) {
            wait(&c.taken[slot.index], slot.lap ^ 1);
            hopper_turn &to = c.queue[slot.index];
            to.p = t.p;
            to.what = t.what;
#pragma unroll 1
            for (uint32_t operand = 0; operand < 2; operand++)
                to.sources[operand] = source_of(args, to.p, operand,
                                                t.what != WORK ? 0
                                                : operand      ? t.sources[1].ranks
                                                               : t.sources[0].ranks,
                                                rank);
            arrive(&c.dealt[slot.index]);
        }
    };
    uint32_t known = position < args.first_turn_count ? args.known_turns : 0;
    if (known > 0)
        go_on();
    let_next_launch_start(); /* only now, so that its claims follow all of these */
#pragma unroll 1
    for (uint32_t i = 1; i < known; i++) {
        hopper_turn t = first_turns_of(args, position)[i];
        if (lane == rank) {
            wait(&c.taken[slot.index], slot.lap ^ 1);
            c.queue[slot.index] = t;
            arrive(&c.dealt[slot.index]);
        }
        if (t.what == STOP)
            return;
        go_on();
    }

    /* A short work tile takes less time than a draw, so one more draw is kept in flight. */
    bool draws_early = args.dynamic && args.k_blocks <= FEW_K_BLOCKS;
    auto draw_if = [&](bool now) {
        if (now && lane == 0) {
            wait_for_earlier_launch();
            ticket = begin_draw(args, rank == 0);
        }
    };
    for (;; known = 0) {
        draw_if(draws_early);
        ts_cursor cursor = cursor_at(args, position, lane);
        for (bool more = lane < args.cluster_size;;) {
            ts_work work = {};
            more = more && ts_sched_next(&args.params, args.table, &cursor, &work);
            if (!__any_sync(ALL_LANES, more))
                break;
            if (known > 0) {
                known--;
                continue;
            }
            hopper_turn t = turn_of(args, work, more, rank);
            if (more && lane == rank)
                t.p.record = record_work_tile(args, cursor, work);
            hand_over(t);
            go_on();
        }
        if (!args.dynamic)
            break;
        draw_if(!draws_early);
        if (lane == 0)
            position = end_draw(args, position, rank == 0, ticket);
        position = __shfl_sync(ALL_LANES, position, 0);
        if (position >= args.cluster_count)
            break;
    }
    hopper_turn last = {};
    last.what = STOP;
    hand_over(last);
}

/* Tells the compiler that all lanes hold the same, so that it keeps it in a uniform register. */
__device__ inline uint32_t uniform(uint32_t value)
{
    return __shfl_sync(ALL_LANES, value, 0);
}

/* One operand of a work tile, in the form that TMA takes. */
struct stream {
    const CUtensorMap *map;
    uint64_t policy;
    uint32_t to, row, batch, bytes, ranks, pieces, step_rows; /* as in `source` */
    uint32_t k, k_step, k_count;                              /* the first two in elements */
};

/* Waits for a free stage, and then for the next multiple of `cycles` on the SM's clock. The SMs of
 * a GPC count together, so their loads of one box leave at the same moment, and merge. A loader
 * that is behind does not wait. */
__device__ inline void wait_in_step(uint64_t *freed, uint32_t parity, uint32_t cycles)
{
    if (has_already_passed(freed, parity))
        return;
    wait(freed, parity);
    for (uint32_t start = clock(); ((uint32_t)clock() ^ start) < cycles;)
        ;
}

/* A small tile's k-block takes some 200 cycles, so this loop must be short. The whole warp runs it:
 * a lone thread would move each operand of TMA to a uniform register in every k-block. */
template <int DEPTH, bool MULTICAST>
__device__ inline void fetch(const hopper_args &args, control &c, ring &stage, stream s)
{
#pragma unroll 1
    for (; s.k_count > 0; s.k_count--, s.k += s.k_step, stage.advance(args.stages)) {
        uint64_t *filled = &c.filled[stage.index];
        uint32_t to = s.to + stage.index * args.stage_bytes, row = s.row;
        if (DEPTH == 1 && !MULTICAST && args.align_cycles)
            wait_in_step(&c.freed[stage.index], stage.lap ^ 1, args.align_cycles);
        else
            wait(&c.freed[stage.index], stage.lap ^ 1);
        if (elected()) {
            arrive_expecting(filled, s.bytes);
#pragma unroll 1
            for (uint32_t piece = 0; piece < s.pieces; piece++) {
#pragma unroll
                for (int box = 0; box < DEPTH; box++)
                    tma_load<MULTICAST>(to + box * args.pair_bytes, s.map,
                                        {s.k + box * args.box_k, row, s.batch}, filled, s.ranks,
                                        s.policy);
                to += s.step_rows * ROW_BYTES;
                row += s.step_rows;
            }
        }
    }
}

template <bool MULTICAST>
__device__ inline void fetch_at_depth(const hopper_args &args, control &c, ring &stage, stream s)
{
    if (args.depth == 1)
        fetch<1, MULTICAST>(args, c, stage, s);
    else if (args.depth == 2)
        fetch<2, MULTICAST>(args, c, stage, s);
    else
        fetch<4, MULTICAST>(args, c, stage, s);
}

/* `operand` is 0 for A and 1 for B. */
__device__ inline void load(const hopper_args &args, control &c, uint32_t stages, uint32_t operand)
{
    ring stage;
    uint64_t policy = eviction_policy(operand == 1 && args.streams_weights);
    for (ring slot;; slot.advance(QUEUE_LENGTH)) {
        wait(&c.dealt[slot.index], slot.lap);
        const hopper_turn &t = c.queue[slot.index];
        source from = t.sources[operand];
        uint32_t what = uniform(t.what);
        stream s = {&args.maps[operand][uniform(from.edge)],
                    policy,
                    uniform(from.to) + stages,
                    uniform(from.row),
                    uniform(from.batch),
                    uniform(from.bytes),
                    uniform(from.ranks),
                    uniform(from.pieces),
                    uniform(from.step_rows),
                    uniform(t.p.k_first) * args.tile_k,
                    uniform(t.p.k_step) * args.tile_k,
                    uniform(t.p.k_count)};
        arrive(&c.taken[slot.index]);
        wait_for_earlier_launch();
        if (what == STOP)
            break;
        if (args.dynamic && operand == 0 && elected())
            arrive(&c.begun);
        if (s.ranks & (s.ranks - 1))
            fetch_at_depth<true>(args, c, stage, s);
        else
            fetch_at_depth<false>(args, c, stage, s);
    }
    /* The CTA must outlive the other CTAs' last arrivals at its barriers. */
    for (uint32_t i = 0; args.cluster_size > 1 && i < args.stages; i++, stage.advance(args.stages))
        wait(&c.freed[stage.index], stage.lap ^ 1);
}

#endif
