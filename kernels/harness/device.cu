/* Launches, checks, times and traces a case: the library's side of device.h. */
#include "kernels/harness/attention.cuh"
#include "model/version.h"

#include <algorithm>
#include <vector>

namespace
{

const void *function;
launch_shape shape;
hopper_args args;         /* the other kernels take only its first part */
attention_args attention; /* the second argument of tilesim_attention alone */
bool attends, is_hopper;  /* whether the problem is attention, and the kernel tilesim_hopper */
bool overlaps;            /* whether launches in a graph do */
bool streams_weights;     /* unless they are timed warm */
buffer table, first_turns, first_partials, partials, counters, records;

bool start_kernel(ts_error *err)
{
    args.epoch += 1ULL << 32;
    void *arguments[] = {&args, &attention};
    return start(function, shape, arguments, err);
}

bool find_function(const ts_variant &variant, const void **found, ts_error *err)
{
    if (variant.family == TS_OWN_HOPPER && this_card.capability != 90)
        return ts_fail_launch(
            err, "tilesim_hopper needs a Hopper GPU, not %s; use tilesim_portable", this_card.name);
    if (variant.family == TS_OWN_ATTENTION && this_card.capability != 90)
        return ts_fail_launch(err, "tilesim_attention needs a Hopper GPU, not %s", this_card.name);
    if (variant.cubin)
        return load_function(variant.cubin, found, err);
    *found = variant.family == TS_OWN_HOPPER      ? hopper_function()
             : variant.family == TS_OWN_ATTENTION ? attention_function(variant)
             : variant.family == TS_OWN_PORTABLE  ? portable_function(variant)
                                                  : elementwise_function(variant.dtype);
    return *found || ts_fail_system(err, TS_DEVICE_LIBRARY " lacks this tile; run `make kernels`");
}

bool count_registers(const ts_variant *variant, uint32_t *registers, ts_error *err)
{
    const void *found;
    cudaFuncAttributes attributes;
    if (!find_function(*variant, &found, err))
        return false;
    TRY(cudaFuncGetAttributes(&attributes, found));
    *registers = attributes.numRegs;
    return true;
}

bool set_problem(const ts_problem *problem, bool checked, ts_error *err)
{
    attends = problem->kind == TS_ATTENTION;
    if (attends)
        return make_attention(*problem, attention, err);
    return make_operands(*problem, checked, args, err);
}

bool set_shape(const ts_variant &variant, const ts_launch &launch, ts_error *err)
{
    ts_dim3 grid = launch.geometry.grid, cluster = launch.geometry.cluster;
    args.cluster_m = launch.job.kernel.cluster_m;
    args.cluster_n = launch.job.kernel.cluster_n;
    args.cluster_size = cluster.x * cluster.y * cluster.z;
    args.cluster_count = grid.x * grid.y * grid.z / args.cluster_size;
    args.started_clusters = std::min(args.cluster_count, launch.resident_clusters);
    if (launch.geometry.dynamic)
        grid = {args.started_clusters * cluster.x, cluster.y, cluster.z};
    shape = {{grid.x, grid.y, grid.z},
             {cluster.x, cluster.y, cluster.z},
             launch.occupancy.threads,
             variant.smem_bytes};
    if (!grant_smem(function, variant.smem_bytes, err))
        return false;
    return resident_clusters(function, shape) > 0 ||
           ts_fail_launch(err, "%s cannot hold a cluster of %u CTAs of %u threads", this_card.name,
                          args.cluster_size, shape.threads);
}

bool set_workspace(const ts_launch &launch, const uint32_t *first_partial, ts_error *err)
{
    const ts_kernel &kernel = launch.job.kernel;
    size_t tiles = first_partial ? (size_t)launch.batch * launch.tiles_m * launch.tiles_n : 0;
    size_t bytes = tiles ? first_partial[tiles] * sizeof(float) * kernel.tile_m * kernel.tile_n : 0;
    size_t posts = launch.geometry.dynamic || launch.geometry.placed ? args.cluster_count : 0;
    size_t counter_bytes = posts * sizeof *args.posts + (2 + tiles * TS_MAX_MATH_WARPS) * 4;
    if ((tiles && !first_partials.upload(first_partial, (tiles + 1) * 4, err)) ||
        !partials.reserve(bytes, err) || !counters.reserve(counter_bytes, err))
        return false;
    args.first_partial = (uint32_t *)first_partials.data;
    args.partials = (uint4 *)partials.data;
    args.posts = (unsigned long long *)counters.data;
    args.draws = (uint32_t *)(args.posts + posts);
    args.record_count = args.draws + 1;
    args.tickets = args.draws + 2;
    if (bytes)
        TRY(cudaMemsetAsync(partials.data, 0xff, bytes));
    TRY(cudaMemsetAsync(counters.data, 0, counter_bytes));
    return true;
}

bool set_launch(const ts_variant *variant, const ts_launch *launch, const uint32_t *first_partial,
                const uint16_t *seats, ts_error *err)
{
    if (!find_function(*variant, &function, err) || !set_shape(*variant, *launch, err) ||
        !table.upload(launch->table, launch->table_length * sizeof *launch->table, err) ||
        !set_workspace(*launch, first_partial, err))
        return false;
    args.params = launch->params;
    args.table = (uint32_t *)table.data;
    args.grid = launch->geometry.grid;
    args.cluster = launch->geometry.cluster;
    args.dynamic = launch->geometry.dynamic;
    args.placed = launch->geometry.placed;
    for (uint32_t sm = 0; sm < SEATS; sm++)
        args.positions[sm] = seats[sm] % this_card.sms * args.started_clusters / this_card.sms;
    args.tiles_m = launch->tiles_m;
    args.tiles_n = launch->tiles_n;
    args.k_blocks = launch->k_blocks;
    args.tile_m = launch->job.kernel.tile_m;
    args.tile_n = launch->job.kernel.tile_n;
    args.tile_k = launch->job.kernel.tile_k;
    args.stages = variant->stages;
    is_hopper = variant->family == TS_OWN_HOPPER;
    overlaps = is_hopper && ts_launch_overlaps(launch);
    args.streams_weights = streams_weights = ts_launch_streams_weights(launch);
    args.align_cycles = (uint32_t)ts_launch_align_cycles(launch);
    if (attends)
        return describe_attention(attention, *launch, err);
    return !is_hopper ||
           (describe_for_tma(args, err) && prepare_first_turns(args, *launch, first_turns, err));
}

bool run(ts_error *err)
{
    if (!start_kernel(err))
        return false;
    TRY(cudaDeviceSynchronize());
    return true;
}

/* Two more launches, which overlap if they can, show that each leaves all ready for the next. */
bool check(ts_verdict *verdict, ts_error *err)
{
    auto poison = attends ? poison_attention : poison_output;
    auto compare = attends ? compare_attention : compare_output;
    if (!poison(err) || !run(err) || !compare(verdict, err))
        return false;
    if (verdict->wrong || verdict->overran)
        return true;
    shape.overlaps = is_hopper;
    bool ran = poison(err) && start_kernel(err) && run(err);
    shape.overlaps = false;
    return ran && compare(verdict, err);
}

bool start_once(ts_timing timing, ts_error *err)
{
    return timing.cublas ? run_cublas(args, err) : start_kernel(err);
}

bool use_weights(uint32_t copy, ts_timing timing, ts_error *err)
{
    args.b.data = weights(copy);
    return timing.cublas || !is_hopper || describe_for_tma(args, err);
}

struct graph {
    cudaGraph_t nodes = nullptr;
    cudaGraphExec_t ready = nullptr;

    ~graph()
    {
        if (ready)
            cudaGraphExecDestroy(ready);
        if (nodes)
            cudaGraphDestroy(nodes);
    }

    bool capture(ts_timing timing, ts_error *err)
    {
        if (!copy_weights(timing.copies, err))
            return false;
        TRY(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
        bool ok = true;
        shape.overlaps = overlaps;
        for (uint32_t i = 0; ok && i < timing.launches; i++)
            ok = start_once(timing, err) && use_weights((i + 1) % timing.copies, timing, err);
        shape.overlaps = false;
        cudaError_t ended = cudaStreamEndCapture(cudaStreamPerThread, &nodes);
        if (!ok || !succeeded(ended, "cudaStreamEndCapture", err) || !use_weights(0, timing, err))
            return false;
        TRY(cudaGraphInstantiate(&ready, nodes));
        TRY(cudaGraphUpload(ready, cudaStreamPerThread));
        return true;
    }

    /* One launch if nothing was captured. */
    bool start(ts_timing timing, ts_error *err) const
    {
        return ready ? succeeded(cudaGraphLaunch(ready, cudaStreamPerThread), "a replay", err)
                     : start_once(timing, err);
    }
};

bool set_stage(ts_timing timing, ts_error *err)
{
    return timing.idle_us == 0 ||
           (idle(timing.idle_us, err) && (timing.warm ? start_once(timing, err) : flush_l2(err)));
}

/* The host runs ahead of the GPU, so its own delays stay out of the times. */
bool time_launches(ts_timing timing, uint32_t count, double *times_us, ts_error *err)
{
    std::vector<stopwatch> watches(count);
    graph launches;
    args.streams_weights = streams_weights && !timing.warm;
    if (timing.launches && !launches.capture(timing, err))
        return false;
    for (stopwatch &watch : watches)
        if (!set_stage(timing, err) || !watch.begin(err) || !launches.start(timing, err) ||
            !watch.end(err))
            return false;
    for (stopwatch &watch : watches) {
        if (!watch.read(times_us, err))
            return false;
        *times_us++ /= std::max(timing.launches, 1U);
    }
    return true;
}

bool trace(ts_timing timing, ts_record *to, uint32_t *count, double *time_us, ts_error *err)
{
    size_t bytes = *count * sizeof *to;
    stopwatch watch;
    if (!records.reserve(bytes, err))
        return false;
    TRY(cudaMemsetAsync(records.data, 0, bytes));
    TRY(cudaMemsetAsync(args.record_count, 0, sizeof *args.record_count));
    if (!set_stage(timing, err))
        return false;
    args.records = (ts_record *)records.data;
    args.record_room = *count;
    uint32_t first_turn_count = args.first_turn_count;
    args.first_turn_count = 0; /* so that all work tiles are the GPU's own answers */
    bool ran = watch.begin(err) && start_kernel(err) && watch.end(err) && watch.read(time_us, err);
    args.records = nullptr;
    args.first_turn_count = first_turn_count;
    if (!ran)
        return false;
    TRY(cudaMemcpy(to, records.data, bytes, cudaMemcpyDeviceToHost));
    TRY(cudaMemcpy(count, args.record_count, sizeof *count, cudaMemcpyDeviceToHost));
    return true;
}

void release()
{
    release_operands();
    release_attention();
    partials.release();
}

} // namespace

extern "C" __attribute__((visibility("default"))) const ts_device ts_cuda_device = {
    .version = TS_VERSION,
    .launch_bytes = sizeof(ts_launch),
    .scheduler_count = TS_SCHEDULER_COUNT,
    .open = open_card,
    .release = release,
    .set_problem = set_problem,
    .registers = count_registers,
    .set_launch = set_launch,
    .run = run,
    .check = check,
    .time = time_launches,
    .trace = trace,
    .place = probe_place,
    .sweep = probe_sweep,
    .latencies = probe_latencies,
};
