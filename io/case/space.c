#include "io/case/space.h"

#include "analysis/attention_orders.h"
#include "model/launch.h"
#include "model/registry.h"
#include "model/workload/attention.h"
#include "model/workload/mma.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Splitting K is tried only while the work tiles make no more than this many waves. With more,
 * every SM has work already. */
enum { MOST_SPLIT_WAVES = 4 };

/* A part of Triton's that is shorter never fills its pipeline, and still adds a whole tile. */
enum { FEWEST_SPLIT_K_BLOCKS = 4 };

static bool shapes_problem(const ts_setting *setting)
{
    return ts_key_section(setting->value.what) <= TS_IN_PROBLEM;
}

/* Builds a case from `first`, then those of `more` that `takes` accepts. */
static bool build(ts_catalog *catalog, ts_settings first, ts_settings more,
                  bool takes(const ts_setting *), ts_where where, ts_case *job, ts_error *err)
{
    ts_setting *items = malloc((first.count + more.count) * sizeof *items);
    if (!items)
        return ts_fail_memory(err);
    memcpy(items, first.items, first.count * sizeof *items);
    size_t count = first.count;
    for (size_t i = 0; i < more.count; i++)
        if (takes(&more.items[i]))
            items[count++] = more.items[i];
    bool built = ts_case_build(catalog, (ts_settings){items, count}, where, job, err);
    free(items);
    return built;
}

/* An unknown key goes on to ts_case_build, which names the nearest. */
static bool shapes_problem_or_unknown(const ts_setting *setting)
{
    return shapes_problem(setting) || !ts_key_name(setting->value.what);
}

bool ts_shape_build(ts_catalog *catalog, ts_settings settings, ts_where where, ts_case *shape,
                    ts_error *err)
{
    const ts_setting any_kernel[] = {TS_SETTING("kernel", "triton"), TS_SETTING("tile", "64x64x64"),
                                     TS_SETTING("scheduler", "triton_grouped")};
    return build(catalog, (ts_settings){any_kernel, 3}, settings, shapes_problem_or_unknown, where,
                 shape, err);
}

typedef struct {
    ts_catalog *catalog;
    const ts_case *shape;
    ts_settings held;
    const ts_kernel_kind *held_kind; /* NULL if none is held */
    bool scheduler_held;
    ts_order held_order;
    const ts_kernel_family *family;
    ts_entries *candidates;
    size_t first;       /* the first that this call adds */
    char obstacle[400]; /* the first reason for leaving something out */
    ts_error *err;
} lister;

/* Triton's kernels call their knob `splits` SPLIT_K, which is also the name of CUTLASS 2's. */
static const char *knob_name(const lister *l, const char *key)
{
    return l->family->splits && strcmp(key, "split_k") == 0 ? "splits" : key;
}

static bool holds(const lister *l, const char *key)
{
    return ts_settings_find(l->held, key) ||
           (strcmp(knob_name(l, "split_k"), key) == 0 && ts_settings_find(l->held, "split_k"));
}

static void leave_out(lister *l, const char *reason, const char *name)
{
    if (!*l->obstacle)
        snprintf(l->obstacle, sizeof l->obstacle, "%.300s%s", reason, name);
}

static bool is_needless(lister *l, const ts_case *job)
{
    ts_launch launch;
    ts_error why;
    const ts_sched_info *info = ts_sched_describe(job->order.scheduler);
    int knob = ts_knob_find(info, "splits") >= 0 ? ts_knob_find(info, "splits")
                                                 : ts_knob_find(info, "split_k");
    /* What an attention kernel can run depends on its order's packing and splits. */
    if (job->problem.kind == TS_ATTENTION && !ts_family_admits(l->family, job, &why)) {
        leave_out(l, why.message, "");
        return true;
    }
    if (job->problem.kind == TS_ATTENTION)
        return ts_attention_is_needless(job, holds(l, "splits"), holds(l, "pack_gqa"));
    if (knob < 0 || holds(l, info->knobs[knob].name) || job->order.knobs[knob].v[0] == 1 ||
        !ts_launch_plan(job, &launch, &why))
        return false;
    uint64_t resident = (uint64_t)launch.resident_clusters * ts_launch_cluster_size(&launch);
    ts_launch_free(&launch);
    if (l->family->splits &&
        launch.k_blocks < FEWEST_SPLIT_K_BLOCKS * ts_knob_at(job->order.knobs, (uint32_t)knob))
        return true;
    return launch.real_tiles * (uint64_t)job->order.knobs[knob].v[0] > MOST_SPLIT_WAVES * resident;
}

static bool holds_an_order(const lister *l)
{
    for (const ts_setting *s = l->held.items; s < l->held.items + l->held.count; s++)
        if (ts_key_section(s->value.what) == TS_IN_STRATEGY)
            return true;
    return false;
}

/* CTAs that find no work change which SMs get the others, in a way that is hard to foresee. Beside
 * Stream-K, and for our kernels, another scheduler runs the same tiles on a grid without them. */
static bool pads_its_grid(const lister *l, const ts_case *job)
{
    ts_launch launch;
    ts_error unused;
    if (!(ts_is_stream_k(job->order.scheduler) || l->family->persistent) || holds_an_order(l) ||
        !ts_launch_plan(job, &launch, &unused))
        return false;
    ts_work first, last;
    ts_cursor front = ts_launch_cursor(&launch, 0, 0),
              back = ts_launch_cursor(&launch, ts_launch_cluster_count(&launch) - 1, 0);
    bool pads = ts_launch_next(&launch, &front, &first) && first.k_count == launch.k_blocks &&
                !ts_launch_next(&launch, &back, &last);
    ts_launch_free(&launch);
    return pads;
}

/* CUTLASS takes `splits` only for split-K, and split-K in one part is its persistent order. */
static bool is_odd_decomposition(const lister *l, const ts_order *order)
{
    if (!ts_is_stream_k(order->scheduler) || (holds(l, "decomposition_mode") && holds(l, "splits")))
        return false;
    const ts_sched_info *info = ts_sched_describe(order->scheduler);
    uint32_t mode = ts_knob_at(order->knobs, (uint32_t)ts_knob_find(info, "decomposition_mode"));
    bool split = ts_knob_at(order->knobs, (uint32_t)ts_knob_find(info, "splits")) > 1;
    return mode != TS_MODE_HEURISTIC && split != (mode == TS_MODE_SPLIT_K);
}

/* Triton's parts are added to the output, which leaves no place for an epilogue. The kernel
 * `triton`, when it is held, is the tutorial's, which splits only if that is held too. */
static const char *values_tried(const lister *l, const ts_case *job, const ts_knob *knob)
{
    const ts_problem *p = &job->problem;
    if (l->family->library == TS_FOR_CK) /* its kernel has its order built in */
        return NULL;
    if (l->family->group_size_m && strcmp(knob->name, "group_size_m") == 0)
        return l->family->group_size_m;
    bool splittable = p->kind == TS_ATTENTION ||
                      (p->kind == TS_GEMM && p->batch == 1 && p->epilogue == TS_NO_EPILOGUE);
    splittable &= !l->held_kind || strcmp(l->held_kind->name, "triton") != 0;
    return l->family->splits && splittable && strcmp(knob->name, "splits") == 0 ? l->family->splits
                                                                                : knob->search;
}

/* Tries the values of this knob and of each later one. */
static bool add_knobs(lister *l, ts_case job, uint32_t position)
{
    const ts_sched_info *info = ts_sched_describe(job.order.scheduler);
    if (position == ts_knob_count(info)) {
        ts_entry entry = {.name = "", .job = job, .measured = ts_unmeasured()};
        return is_odd_decomposition(l, &job.order) || is_needless(l, &job) ||
               pads_its_grid(l, &job) || ts_entries_add(l->candidates, &entry, l->err);
    }
    const ts_knob *knob = &info->knobs[position];
    /* A shorthand such as row_major holds the knobs that it sets. */
    bool set = memcmp(&job.order.knobs[position], &knob->initial, sizeof knob->initial) != 0;
    const char *values = values_tried(l, &job, knob);
    if (!values || set || holds(l, knob->name))
        return add_knobs(l, job, position + 1);
    char word[TS_KNOB_TEXT_BYTES];
    for (uint32_t i = 0; ts_knob_word(values, i, word); i++)
        if (!ts_knob_parse(knob, word, &job.order.knobs[position], l->err) ||
            !add_knobs(l, job, position + 1))
            return false;
    return true;
}

static bool add_scheduler(lister *l, ts_case job, ts_order order)
{
    const ts_sched_info *info = ts_sched_describe(order.scheduler);
    if (l->family->persistent && ts_knob_find(info, "persistent") >= 0 &&
        !ts_order_set(&order, "persistent", "true", l->err))
        return false;
    for (const ts_setting *s = l->held.items; s < l->held.items + l->held.count; s++) {
        const char *key = ts_key_name(s->value.what);
        if (!key || ts_key_section(key) != TS_IN_STRATEGY || strcmp(key, "scheduler") == 0 ||
            s != ts_settings_find(l->held, key))
            continue;
        key = knob_name(l, key);
        if (ts_knob_find(info, key) < 0 || (l->family->group_size_m && strcmp(key, "splits") == 0 &&
                                            strcmp(s->value.text, "1") != 0)) {
            leave_out(l, "no scheduler that is tried has the knob ", key);
            return true;
        }
        if (!ts_order_set(&order, key, s->value.text, l->err))
            return false;
    }
    job.order = order;
    return add_knobs(l, job, 0);
}

static bool is_tried(const lister *l, const ts_sched_info *info)
{
    const ts_kernel_family *family = l->family;
    const ts_problem *p = &l->shape->problem;
    bool grouped = p->kind == TS_GROUPED || ts_attention_is_ragged(p);
    if (!(info->flags & TS_ORDERS_ATTENTION) == (p->kind == TS_ATTENTION))
        return false;
    if (ts_has_word(grouped ? family->group_schedulers : family->schedulers, info->name))
        return true;
    if (l->scheduler_held)
        return !family->on_request || ts_has_word(family->on_request, info->name);
    /* Our kernels run any scheduler, so one that is added to the registry joins their search. */
    return !family->on_request && strcmp(info->library, "tilesim") == 0 &&
           !(info->flags & TS_READS_LIST) && (!(info->flags & TS_NEEDS_SOURCE) || ts_record_custom);
}

static bool add_orders(lister *l, const ts_case *job)
{
    if (l->scheduler_held) {
        const ts_sched_info *info = ts_sched_describe(l->held_order.scheduler);
        if (is_tried(l, info))
            return add_scheduler(l, *job, l->held_order);
        leave_out(l, "no such kernel runs ", info->name);
        return true;
    }
    /* The libraries' schedulers come first, so they stand for any of ours that repeat them. */
    for (int ours = 0; ours < 2; ours++)
        for (uint32_t s = 0; s < TS_SCHEDULER_COUNT; s++) {
            const ts_sched_info *info = ts_sched_describe(s);
            if (ours == (strcmp(info->library, "tilesim") == 0) && is_tried(l, info) &&
                !add_scheduler(l, *job, ts_order_default(s)))
                return false;
        }
    return true;
}

static bool shapes_kernel(const ts_setting *setting)
{
    return ts_key_section(setting->value.what) == TS_IN_KERNEL;
}

/* Held keys can make different choices come to the same kernel. */
static bool is_listed(const lister *l, const ts_kernel *kernel)
{
    for (size_t i = l->first; i < l->candidates->count; i++) {
        const ts_kernel *k = &l->candidates->items[i].job.kernel;
        if (k->kind == kernel->kind && k->tile_m == kernel->tile_m && k->tile_n == kernel->tile_n &&
            k->tile_k == kernel->tile_k && k->cluster_m == kernel->cluster_m &&
            k->cluster_n == kernel->cluster_n && k->stages == kernel->stages &&
            k->num_warps == kernel->num_warps)
            return true;
    }
    return false;
}

/* Such a cluster would hold CTAs with nothing but padding. */
static bool cluster_outgrows(const lister *l, const ts_case *job)
{
    const ts_kernel *k = &job->kernel;
    return !holds(l, "cluster") &&
           ((!holds(l, "cluster_m") && (int64_t)(k->cluster_m - 1) * k->tile_m >= job->problem.m) ||
            (!holds(l, "cluster_n") && (int64_t)(k->cluster_n - 1) * k->tile_n >= job->problem.n));
}

/* vLLM's MoE launcher cuts a k-block that spans several scales, and other kernels go wrong. */
static bool is_offered(const lister *l, const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (k->kind->sorts_rows && k->tile_m >= 256 && k->tile_n == k->tile_k && k->num_warps == 4)
        return ts_fail_launch(err,
                              "Triton 3.6 fails to compile 256 rows on 4 warps where N equals K");
    if (job->problem.scaling == TS_BLOCK_SCALES && k->tile_k > TS_SCALE_BLOCK &&
        !k->kind->spans_scales)
        return ts_fail_launch(err, "a k-block is at most 128 deep with block scales");
    return strcmp(l->family->kind, "triton_swap_ab") != 0 || ts_mma_of(job).swapped ||
           ts_fail_launch(err, "operands are exchanged for under 64 rows and at least 64 columns");
}

static bool add_kernel(lister *l, const char *tile_text, const char *warps, const char *cluster,
                       const char *stages)
{
    /* The problem here is a stand-in: only the kernel is kept. */
    bool attends = l->shape->problem.kind == TS_ATTENTION;
    char depth[24];
    snprintf(depth, sizeof depth, "%" PRId64, attends ? l->shape->problem.k : 1);
    const ts_setting choice[] = {{{"gpu", "", TS_NOWHERE}, l->shape->gpu},
                                 TS_SETTING(attends ? "heads" : "m", "1"),
                                 TS_SETTING(attends ? "seqlen_q" : "n", "1"),
                                 TS_SETTING(attends ? "head_dim" : "k", depth),
                                 TS_SETTING("dtype", "bf16"),
                                 TS_SETTING("scheduler", "triton_grouped"),
                                 TS_SETTING("kernel", l->family->kind),
                                 TS_SETTING("tile", tile_text),
                                 TS_SETTING("cluster", cluster),
                                 TS_SETTING("stages", stages),
                                 TS_SETTING("num_warps", warps)};
    ts_case built, job = *l->shape;
    if (!build(l->catalog, (ts_settings){choice, sizeof choice / sizeof *choice}, l->held,
               shapes_kernel, TS_NOWHERE, &built, l->err))
        return false;
    job.kernel = built.kernel;
    ts_error obstacle;
    if (!attends &&
        (!ts_family_admits(l->family, &job, &obstacle) || !is_offered(l, &job, &obstacle))) {
        leave_out(l, obstacle.message, "");
        return true;
    }
    bool asked_for =
        holds(l, "tile") || holds(l, "tile_m") || holds(l, "tile_n") || holds(l, "tile_k");
    if (l->family->suits && !asked_for && !l->family->suits(&job))
        return true;
    return cluster_outgrows(l, &job) || is_listed(l, &job.kernel) || add_orders(l, &job);
}

static bool add_tile(lister *l, const char *tile, const char *warps)
{
    char cluster[TS_KNOB_TEXT_BYTES], stages[TS_KNOB_TEXT_BYTES];
    for (uint32_t c = 0; ts_knob_word(l->family->clusters, c, cluster); c++)
        for (uint32_t s = 0; ts_knob_word(l->family->stages, s, stages); s++)
            if (!add_kernel(l, tile, warps, cluster, stages))
                return false;
    return true;
}

static bool add_depths(lister *l, const char *height, const char *width)
{
    char depth[TS_KNOB_TEXT_BYTES], warps[TS_KNOB_TEXT_BYTES], tile[3 * TS_KNOB_TEXT_BYTES];
    for (uint32_t d = 0; ts_knob_word(l->family->grid->depths, d, depth); d++) {
        snprintf(tile, sizeof tile, "%sx%sx%s", height, width, depth);
        for (uint32_t w = 0; ts_knob_word(l->family->grid->warps, w, warps); w++)
            if (!add_tile(l, tile, warps))
                return false;
    }
    return true;
}

static bool holds_a_choice(const lister *l)
{
    for (const ts_setting *s = l->held.items; s < l->held.items + l->held.count; s++)
        if (!shapes_problem(s) && strcmp(s->value.what, "kernel") != 0)
            return true;
    return false;
}

/* Attention's tile follows from its heads. The library's own choice leads the list. */
static bool add_attention(lister *l)
{
    ts_entry entry = {.name = "", .job = *l->shape, .measured = ts_unmeasured()};
    ts_value name = {"kernel", l->family->kind, TS_NOWHERE};
    const ts_kernel_kind *kind =
        l->held_kind ? l->held_kind : ts_catalog_kind(l->catalog, name, l->err);
    if (!kind)
        return false;
    entry.job = ts_attention_default_case(l->shape, kind);
    const ts_kernel *k = &entry.job.kernel;
    char tile[48];
    ts_error unused;
    snprintf(tile, sizeof tile, "%ux%ux%u", k->tile_m, k->tile_n, k->tile_k);
    if (!add_tile(l, tile, ""))
        return false;
    if (holds_a_choice(l) || !ts_family_admits(l->family, &entry.job, &unused))
        return true;
    if (!ts_entries_add(l->candidates, &entry, l->err))
        return false;
    ts_entry *first = l->candidates->items + l->first;
    memmove(first + 1, first, (l->candidates->count - 1 - l->first) * sizeof *first);
    *first = entry;
    return true;
}

static bool add_family(lister *l)
{
    if (l->shape->problem.kind == TS_ATTENTION)
        return add_attention(l);
    const ts_tile_grid *grid = l->family->grid;
    char height[TS_KNOB_TEXT_BYTES], width[TS_KNOB_TEXT_BYTES], tile[48], warps[16];
    for (uint32_t h = 0; grid && ts_knob_word(grid->heights, h, height); h++)
        for (uint32_t w = 0; ts_knob_word(grid->widths, w, width); w++)
            if (!add_depths(l, height, width))
                return false;
    for (const ts_tile_choice *t = l->family->tiles; t && t->m; t++) {
        snprintf(tile, sizeof tile, "%ux%ux%u", t->m, t->n,
                 t->k_bytes * 8 / ts_dtype_bits(l->shape->problem.dtype));
        snprintf(warps, sizeof warps, "%u", t->warps);
        if (!add_tile(l, tile, warps))
            return false;
    }
    return true;
}

/* A kind of the user's own stands in for any family. */
static bool takes_kind(const ts_kernel_family *family, const ts_kernel_kind *kind)
{
    if (!kind)
        return !family->only_if_held;
    return strcmp(kind->name, family->kind) == 0 || !ts_preset_find(ts_kind_presets, kind->name);
}

static bool read_held(lister *l)
{
    const ts_setting *kind = ts_settings_find(l->held, "kernel");
    const ts_setting *scheduler = ts_settings_find(l->held, "scheduler");
    const ts_setting *tile = ts_settings_find(l->held, "tile");
    if (tile && ts_same_name(tile->value.text, "auto"))
        return ts_fail(l->err, tile->value.where, "tile is `auto`; leave it out to search tiles");
    if (kind) {
        l->held_kind =
            kind->described ? kind->described : ts_catalog_kind(l->catalog, kind->value, l->err);
        if (!l->held_kind)
            return false;
    }
    l->scheduler_held = scheduler != NULL;
    return !scheduler || ts_parse_scheduler(scheduler->value, &l->held_order, l->err);
}

bool ts_space_list(ts_catalog *catalog, ts_library library, const ts_case *shape, ts_settings held,
                   ts_entries *candidates, ts_error *err)
{
    lister l = {.catalog = catalog,
                .shape = shape,
                .held = held,
                .candidates = candidates,
                .first = candidates->count,
                .err = err};
    if (shape->problem.kind == TS_ELEMENTWISE)
        return ts_fail(
            err, TS_NOWHERE,
            "an elementwise problem has no tiles to search; `tilesim plan` shows its launch");
    if (!read_held(&l))
        return false;
    for (l.family = ts_kernel_families; l.family->kind; l.family++)
        if (ts_family_serves(l.family, library, shape) && takes_kind(l.family, l.held_kind) &&
            !add_family(&l))
            return false;
    if ((shape->problem.kind == TS_ATTENTION) != (library == TS_FOR_FLASH_ATTENTION) &&
        library != TS_FOR_TILESIM)
        leave_out(&l, "attention, and only that, is tuned for flash_attention", "");
    if (ts_is_server(library) && !ts_library_serves(library, shape))
        leave_out(&l, "it has Triton kernels only for MoE layers and for block_128x128 scales", "");
    if (library == TS_FOR_DEEPGEMM && !ts_library_serves(library, shape))
        leave_out(&l, "only its GEMM with block_128x128 scales on Hopper is simulated", "");
    if (library == TS_FOR_CK && !ts_library_serves(library, shape))
        leave_out(&l, "only its GEMM with block_128x128 scales on AMD's GPUs is simulated", "");
    leave_out(&l, l.held_kind ? "it has no such kind of kernel for " : "it has no kernels for ",
              shape->gpu->name);
    return candidates->count > l.first ||
           ts_fail_launch(err, "%s cannot express this: %s", ts_library_names[library], l.obstacle);
}
