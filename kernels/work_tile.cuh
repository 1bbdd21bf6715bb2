/* What every kernel is given, and how a CTA turns the scheduler's answer into addresses. */
#ifndef TS_WORK_TILE_CUH
#define TS_WORK_TILE_CUH

#include "kernels/harness/host.cuh"

constexpr uint32_t WARP = 32, ALL_LANES = 0xffffffff, NOTHING = 0xffffffff;

/* A work tile in elements. Outside the output, row >= row_end or col >= n. */
struct work_tile {
    uint32_t row, row_end, col;
    uint32_t a_batch, b_batch; /* the output's batch entry is A's */
    uint32_t k_first, k_count;
    int32_t k_step;      /* 1, or -1 to walk K backwards */
    uint32_t split_tile; /* the tile's number if other work tiles share it, else NOTHING */
    uint32_t record;     /* its place in the trace, or NOTHING */
};

__device__ inline uint32_t shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

__device__ inline uint64_t now_ns()
{
    uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__device__ inline uint32_t this_sm()
{
    uint32_t sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

/* A wait of some ten seconds is a bug. End the launch with an error and spare the GPU a hang. */
template <class Test> __device__ inline void spin_until(Test done)
{
    if (done())
        return;
    long long start = clock64();
    while (!done())
        if (clock64() - start > (1LL << 34))
            __trap();
}

/* Grid positions count clusters, x fastest. A dynamic launch starts only the first few. */
__device__ inline uint32_t first_position(const kernel_args &args)
{
    ts_dim3 grid = args.grid, cluster = args.cluster;
    return blockIdx.x / cluster.x +
           grid.x / cluster.x *
               (blockIdx.y / cluster.y + grid.y / cluster.y * (blockIdx.z / cluster.z));
}

__device__ inline ts_cursor cursor_at(const kernel_args &args, uint32_t position, uint32_t rank)
{
    ts_dim3 grid = args.grid, cluster = args.cluster;
    uint32_t across = grid.x / cluster.x, down = grid.y / cluster.y;
    ts_cursor cursor = {};
    cursor.block.x = position % across * cluster.x + rank % cluster.x;
    cursor.block.y = position / across % down * cluster.y + rank / cluster.x % cluster.y;
    cursor.block.z = position / across / down * cluster.z + rank / cluster.x / cluster.y;
    return cursor;
}

/* The position of a cluster in a `placed` grid. It asks for the one that goes with its SM, and if
 * another cluster was there first, for the next. There are as many positions as clusters, so each
 * is taken once wherever the hardware puts them. */
__device__ inline uint32_t claim_position(const kernel_args &args)
{
    uint32_t position = args.positions[this_sm() % SEATS];
    while (atomicExch(args.posts + position, args.epoch) == args.epoch)
        position = (position + 1) % args.cluster_count;
    return position;
}

/* Draws the position that a cluster takes over after `position`. An atomic counter stands in for
 * Blackwell's cluster launch control: the leading CTA draws, and posts the result for the rest.
 * Nothing waits for memory until end_draw is given the ticket. (atomicAdd would: the compiler
 * shares its result across the warp at once.) A launch draws once for each position, which leaves
 * the counter at 0. */
__device__ inline uint32_t begin_draw(const kernel_args &args, bool leader)
{
    return leader ? atomicInc(args.draws, args.cluster_count - 1) : 0;
}

__device__ inline uint32_t end_draw(const kernel_args &args, uint32_t position, bool leader,
                                    uint32_t ticket)
{
    volatile unsigned long long *posted = args.posts + position;
    unsigned long long post = args.epoch + args.started_clusters + ticket;
    if (leader)
        *posted = post;
    else
        spin_until([&] { return ((post = *posted) ^ args.epoch) >> 32 == 0; });
    return (uint32_t)post;
}

/* Notes the work tile that `cursor` has just yielded, and returns its place in the trace. */
__device__ inline uint32_t record_work_tile(const kernel_args &args, const ts_cursor &cursor,
                                            const ts_work &work)
{
    if (!args.records)
        return NOTHING;
    uint32_t index = atomicAdd(args.record_count, 1);
    if (index >= args.record_room)
        return NOTHING;
    ts_dim3 grid = args.grid;
    ts_record &record = args.records[index];
    record.work = work;
    record.block = cursor.block.x + grid.x * (cursor.block.y + grid.y * cursor.block.z);
    record.turn = cursor.turn - 1;
    record.runner = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    record.sm = this_sm();
    return index;
}

__device__ inline void stamp(const kernel_args &args, uint32_t record, uint64_t ts_record::*moment)
{
    if (record != NOTHING)
        args.records[record].*moment = now_ns();
}

__host__ __device__ inline work_tile locate(const kernel_args &args, const ts_work &work,
                                            const uint32_t *group_starts)
{
    work_tile p;
    p.row = work.row * args.tile_m;
    p.row_end = args.m;
    p.col = work.col * args.tile_n;
    p.a_batch = p.b_batch = work.batch;
    if (group_starts) {
        p.a_batch = 0;
        p.row += group_starts[work.batch];
        p.row_end = group_starts[work.batch + 1];
        if (p.row >= p.row_end) /* padding must not read the next group's rows */
            p.row = args.m;
    }
    p.k_first = work.k_begin + (work.backward ? work.k_count - 1 : 0);
    p.k_step = work.backward ? -1 : 1;
    p.k_count = work.k_count;
    bool split = work.padding == TS_REAL && work.k_count < args.k_blocks;
    p.split_tile =
        split ? (work.batch * args.tiles_m + work.row) * args.tiles_n + work.col : NOTHING;
    p.record = NOTHING;
    return p;
}

template <bool BF16> __device__ inline uint32_t pack(float low, float high)
{
    uint32_t pair;
    if (BF16)
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    else
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

/* Rows are padded to whole vectors of eight, so a row's last vector may reach past n. */
__device__ inline uint16_t *output_at(const kernel_args &args, uint32_t batch, uint32_t row,
                                      uint32_t col)
{
    return (uint16_t *)args.out.data + batch * args.out.stride + row * args.out.pitch + col;
}

#endif
