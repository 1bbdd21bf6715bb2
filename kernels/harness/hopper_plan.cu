/* What the host works out for tilesim_hopper: its TMA boxes, and each CTA's first turns. */
#include "kernels/hopper_turn.cuh"

#include <vector>

namespace
{

constexpr uint32_t SWIZZLE_ROWS = 8, MOST_PREPARED_CTAS = 1 << 14;

/* A lone warp needs a microsecond or two for each answer of the scheduler, which is longer than a
 * short work tile takes. So the host works out a short schedule whole, and a long one's start. */
constexpr uint32_t SHORT_SCHEDULE = 12, FIRST_TURNS = 4;

bool describe(CUtensorMap *map, const matrix &of, ts_dtype dtype, uint32_t rows, ts_error *err)
{
    /* The driver's library is absent where we compile, so its function is looked up. */
    static void *encode;
    if (!encode)
        TRY(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                             cudaEnableDefault));
    uint32_t bytes = ts_dtype_bytes(dtype);
    cuuint64_t extents[] = {of.length, of.lines, of.batch};
    cuuint64_t strides[] = {of.pitch * bytes, of.stride * bytes};
    cuuint32_t box[] = {ROW_BYTES / bytes, rows, 1}, steps[] = {1, 1, 1};
    CUresult result = ((decltype(&cuTensorMapEncodeTiled))encode)(
        map, bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 3,
        of.data, extents, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
        CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return result == CUDA_SUCCESS ||
           ts_fail_launch(err, "TMA cannot describe a matrix of this size (error %d)", result);
}

/* A box is cut into a box for each CTA that shares it, as far as the swizzle allows. */
uint32_t cut(uint32_t rows, uint32_t sharers)
{
    while (sharers > 1 && rows % (SWIZZLE_ROWS * sharers))
        sharers--;
    return rows / sharers;
}

/* One turn of a cluster, as the dealer works it out. Returns whether any CTA had one left. */
bool deal(const hopper_args &args, const ts_launch &launch, const uint32_t *group_starts,
          ts_cursor *cursors, bool *more, hopper_turn *turns)
{
    ts_work works[TS_HOPPER_MAX_CLUSTER] = {};
    uint32_t k_count = 0;
    bool any = false;
    for (uint32_t rank = 0; rank < args.cluster_size; rank++) {
        any |= more[rank] = more[rank] && ts_launch_next(&launch, &cursors[rank], &works[rank]);
        turns[rank].what = more[rank] && works[rank].padding != TS_SKIPPED ? WORK : IDLE;
        if (turns[rank].what == WORK)
            turns[rank].p = locate(args, works[rank], group_starts);
        k_count = ts_max_u32(k_count, turns[rank].p.k_count);
    }
    for (uint32_t rank = 0; rank < args.cluster_size; rank++) {
        hopper_turn &t = turns[rank];
        t.p.k_count = k_count;
        t.p.record = NOTHING;
        uint32_t ranks[2] = {};
        for (uint32_t other = 0; t.what == WORK && other < args.cluster_size; other++)
            if (turns[other].what == WORK && works[other].batch == works[rank].batch) {
                ranks[0] |= (works[other].row == works[rank].row) << other;
                ranks[1] |= (works[other].col == works[rank].col) << other;
            }
        for (uint32_t operand = 0; operand < 2; operand++)
            t.sources[operand] = source_of(args, t.p, operand, ranks[operand], rank);
    }
    return any;
}

/* Fills the known turns of each CTA of a cluster, and returns whether they end its schedule. One
 * without any work idles once, for no k-blocks. */
bool deal_first(const hopper_args &args, const ts_launch &launch, const uint32_t *group_starts,
                uint32_t position, hopper_turn *first_turns)
{
    ts_cursor cursors[TS_HOPPER_MAX_CLUSTER];
    bool more[TS_HOPPER_MAX_CLUSTER], stops = false;
    for (uint32_t rank = 0; rank < args.cluster_size; rank++) {
        cursors[rank] = ts_launch_cursor(&launch, position, rank);
        more[rank] = true;
    }
    for (uint32_t i = 0; i < args.known_turns; i++) {
        hopper_turn turns[TS_HOPPER_MAX_CLUSTER] = {};
        stops = !deal(args, launch, group_starts, cursors, more, turns) && i > 0;
        for (uint32_t rank = 0; rank < args.cluster_size; rank++) {
            turns[rank].what = stops ? STOP : turns[rank].what;
            first_turns[rank * args.known_turns + i] = turns[rank];
        }
    }
    return stops;
}

} // namespace

bool describe_for_tma(hopper_args &args, ts_error *err)
{
    args.swapped = TS_HOPPER_SWAPS(args.tile_m);
    args.mma_rows = args.swapped ? args.tile_n : args.tile_m;
    args.mma_cols = args.swapped ? args.tile_m : args.tile_n;
    args.math_warps = args.mma_rows > 64 ? 8 : 4;
    /* That saves power. But a CTA that no other holds back would run ahead, and share no loads. */
    args.spares_rows = (args.swapped ? args.cluster_n : args.cluster_m) > 1;
    args.box_k = ROW_BYTES / ts_dtype_bytes(args.dtype);
    args.depth = args.tile_k / args.box_k;
    args.pair_bytes = (args.tile_m + args.tile_n) * ROW_BYTES;
    args.stage_bytes = args.depth * args.pair_bytes;
    /* Rows past the edge would arrive as zeros, but take their turn in L2 like any others. So the
     * last tile has a box of its own, unless groups make its height vary. */
    uint32_t whole[] = {ts_min_u32(args.tile_m, args.m), ts_min_u32(args.tile_n, args.n)};
    uint32_t last[] = {args.group_starts ? whole[0] : (args.m - 1) % args.tile_m + 1,
                       (args.n - 1) % args.tile_n + 1};
    for (int operand = 0; operand < 2; operand++)
        for (int edge = 0; edge < 2; edge++) {
            box_rows &box = args.boxes[operand][edge];
            box.all = edge ? last[operand] : whole[operand];
            box.piece = cut(box.all, operand ? args.cluster_m : args.cluster_n);
            if (!describe(&args.maps[operand][edge], operand ? args.b : args.a, args.dtype,
                          box.piece, err))
                return false;
        }
    return describe(&args.out_map, args.out, args.out_dtype, CHUNK_ROWS, err);
}

bool prepare_first_turns(hopper_args &args, const ts_launch &launch, buffer &memory, ts_error *err)
{
    const ts_problem &problem = launch.job.problem;
    std::vector<uint32_t> starts(problem.group_count + 1);
    for (uint32_t group = 0; group < problem.group_count; group++)
        starts[group + 1] = starts[group] + problem.group_rows[group];
    uint32_t count = args.dynamic
                         ? args.started_clusters
                         : ts_min_u32(args.cluster_count, MOST_PREPARED_CTAS / args.cluster_size);
    std::vector<hopper_turn> turns;
    auto deal_all = [&](uint32_t known_turns) {
        uint32_t each = args.cluster_size * known_turns;
        bool ended = true;
        args.known_turns = known_turns;
        turns.resize(count * each);
        for (uint32_t position = 0; position < count; position++)
            ended &= deal_first(args, launch, args.group_starts ? starts.data() : nullptr, position,
                                &turns[position * each]);
        return ended;
    };
    /* Of a dynamic schedule, only the first turn is known beforehand. */
    if (args.dynamic)
        deal_all(1);
    else if (!deal_all(FIRST_TURNS) && !deal_all(SHORT_SCHEDULE))
        deal_all(FIRST_TURNS);
    if (!memory.upload(turns.data(), turns.size() * sizeof turns[0], err))
        return false;
    args.first_turns = (hopper_turn *)memory.data;
    args.first_turn_count = count;
    return true;
}
