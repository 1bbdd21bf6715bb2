#include "model/coverage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Real tiles are numbered by batch entry or group, row and column. */
typedef struct {
    const ts_launch *launch;
    const char *scheduler;
    uint64_t *first_tile; /* of each group, and past the last; NULL without groups */
    uint64_t *whole;      /* a bit for each tile that was taken in one work tile */
    /* For each tile, the sum of mark(end) - mark(begin) over its partial work tiles. It comes to
     * mark(k_blocks) when they join end to end over all of K, and otherwise only by a 2^-64 chance.
     */
    uint64_t *joints;
    uint64_t work_tiles, real_k_blocks, padding_k_blocks;
} audit;

typedef bool visitor(void *context, const ts_work *work, ts_error *err);

/* SplitMix64's mixing function, which keeps 0. */
static uint64_t mark(uint64_t step)
{
    step = (step ^ step >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    step = (step ^ step >> 27) * UINT64_C(0x94d049bb133111eb);
    return step ^ step >> 31;
}

static uint64_t first_tile(const audit *a, uint32_t batch)
{
    const ts_launch *launch = a->launch;
    return a->first_tile ? a->first_tile[batch]
                         : (uint64_t)batch * launch->tiles_m * launch->tiles_n;
}

static uint32_t columns(const audit *a, uint32_t batch)
{
    return a->first_tile ? ts_group_word(a->launch->table, batch, TS_GROUP_TILES_N)
                         : a->launch->tiles_n;
}

static bool fail_at(const audit *a, const ts_work *work, const char *fault, ts_error *err)
{
    char entry[32] = "";
    if (a->launch->batch > 1 || work->batch > 0)
        snprintf(entry, sizeof entry, " of %s %u", a->first_tile ? "group" : "batch entry",
                 work->batch);
    return ts_fail(err, TS_NOWHERE,
                   "%s %s the tile at row %u, column %u%s; each of the %u x %u tiles, counted from "
                   "0, must be covered exactly once",
                   a->scheduler, fault, work->row, work->col, entry, a->launch->tiles_m,
                   a->launch->tiles_n);
}

/* Visits the work tiles of one cluster, turn by turn. */
static bool walk_cluster(const audit *a, uint32_t cluster, visitor *visit, void *context,
                         ts_error *err)
{
    uint32_t running = ts_launch_cluster_size(a->launch);
    ts_cursor cursors[TS_MAX_CLUSTER];
    for (uint32_t rank = 0; rank < running; rank++)
        cursors[rank] = ts_launch_cursor(a->launch, cluster, rank);
    while (running > 0) {
        ts_work first = {0}, work;
        uint32_t kept = 0;
        for (uint32_t rank = 0; rank < running; rank++) {
            if (!ts_launch_next(a->launch, &cursors[rank], &work))
                continue;
            first = kept ? first : work;
            if (kept != rank) /* copying a cursor that was just written stalls */
                cursors[kept] = cursors[rank];
            kept++;
            if (work.k_begin != first.k_begin || work.k_count != first.k_count ||
                !work.backward != !first.backward)
                return fail_at(a, &work, "leaves its cluster's K range on", err);
            if (!visit(context, &work, err))
                return false;
        }
        running = kept;
    }
    return true;
}

static bool walk(const audit *a, visitor *visit, void *context, ts_error *err)
{
    uint32_t clusters = ts_launch_cluster_count(a->launch);
    for (uint32_t cluster = 0; cluster < clusters; cluster++)
        if (!walk_cluster(a, cluster, visit, context, err))
            return false;
    return true;
}

static bool record(void *context, const ts_work *work, ts_error *err)
{
    audit *a = context;
    const ts_launch *launch = a->launch;
    uint64_t end = (uint64_t)work->k_begin + work->k_count;
    if (++a->work_tiles > TS_MAX_IDS)
        return ts_fail(err, TS_NOWHERE, "%s cannot run this case: %s", a->scheduler,
                       TS_TOO_MANY_IDS);
    if (work->batch >= launch->batch)
        return fail_at(a, work, "goes past the last batch entry with", err);
    if (work->k_count == 0 || end > launch->k_blocks)
        return fail_at(a, work, "gives an empty or overlong K range to", err);
    uint64_t tile =
        first_tile(a, work->batch) + (uint64_t)work->row * columns(a, work->batch) + work->col;
    bool inside = work->col < columns(a, work->batch) && tile < first_tile(a, work->batch + 1);
    if (inside != (work->padding == TS_REAL))
        return fail_at(a, work, inside ? "marks as padding" : "does not mark as padding", err);
    a->real_k_blocks += inside ? work->k_count : 0;
    a->padding_k_blocks += work->padding == TS_PADDING ? work->k_count : 0;
    if (!inside)
        return true;
    if (work->k_count < launch->k_blocks) {
        if (!a->joints)
            return fail_at(a, work, "does not set splits_k, yet splits", err);
        a->joints[tile] += mark(end) - mark(work->k_begin);
        return true;
    }
    if (a->whole[tile / 64] >> tile % 64 & 1)
        return fail_at(a, work, "repeats", err);
    a->whole[tile / 64] |= UINT64_C(1) << tile % 64;
    return true;
}

/* How often one k-block of a tile is covered, and the next step at which that can change. */
typedef struct {
    ts_work tile;
    uint32_t step, covers, next_edge;
} probe;

static bool probe_step(void *context, const ts_work *work, ts_error *err)
{
    (void)err;
    probe *p = context;
    if (work->batch != p->tile.batch || work->row != p->tile.row || work->col != p->tile.col)
        return true;
    uint32_t end = work->k_begin + work->k_count;
    p->covers += work->k_begin <= p->step && p->step < end;
    if (end > p->step)
        p->next_edge = ts_min_u32(p->next_edge, work->k_begin > p->step ? work->k_begin : end);
    return true;
}

/* Finds the first k-block at which a tile goes wrong. */
static bool fail_split(const audit *a, ts_work tile, ts_error *err)
{
    probe p = {.covers = 1};
    while (p.covers == 1 && p.next_edge < a->launch->k_blocks) {
        p = (probe){tile, p.next_edge, 0, a->launch->k_blocks};
        walk(a, probe_step, &p, err);
    }
    char fault[48];
    snprintf(fault, sizeof fault, "%s k-block %u of", p.covers ? "repeats" : "misses", p.step);
    return fail_at(a, &tile, fault, err);
}

static bool find_gap(const audit *a, ts_error *err)
{
    const ts_launch *launch = a->launch;
    uint64_t joined = mark(launch->k_blocks);
    for (uint32_t batch = 0; batch < launch->batch; batch++) {
        uint64_t first = first_tile(a, batch), end = first_tile(a, batch + 1);
        for (uint64_t tile = first; tile < end; tile++) {
            bool whole = a->whole[tile / 64] >> tile % 64 & 1;
            uint64_t joints = a->joints ? a->joints[tile] : 0;
            if (joints == (whole ? 0 : joined))
                continue;
            ts_work work = {.batch = batch,
                            .row = (uint32_t)((tile - first) / columns(a, batch)),
                            .col = (uint32_t)((tile - first) % columns(a, batch))};
            return joints ? fail_split(a, work, err) : fail_at(a, &work, "misses", err);
        }
    }
    return true;
}

static void warn(const audit *a, ts_warnings *warnings)
{
    const ts_geometry *geometry = &a->launch->geometry;
    uint32_t swizzle = 1;
    warnings->padding_tiles = (double)a->padding_k_blocks / a->launch->k_blocks;
    for (uint32_t i = 0; i < geometry->decision_count; i++) {
        const ts_decision *decision = &geometry->decisions[i];
        bool is_swizzle = strcmp(decision->name, "swizzle") == 0;
        swizzle = is_swizzle ? decision->value : swizzle;
        if (decision->asked > decision->value && warnings->count < TS_MAX_WARNINGS - 1)
            snprintf(warnings->text[warnings->count++], sizeof *warnings->text,
                     "%s is clamped from %u to %u", is_swizzle ? "the swizzle" : decision->name,
                     decision->asked, decision->value);
    }
    /* From a quarter on, padding outweighs what any order gains. */
    if (a->padding_k_blocks && 3 * a->padding_k_blocks >= a->real_k_blocks)
        snprintf(
            warnings->text[warnings->count++], sizeof *warnings->text,
            "%.0f%% of the work is padding, which takes as long as real tiles; use a smaller %s",
            100.0 * (double)a->padding_k_blocks / (double)(a->padding_k_blocks + a->real_k_blocks),
            swizzle > 1 ? "swizzle" : "cluster");
}

static bool allocate(audit *a, ts_error *err)
{
    const ts_launch *launch = a->launch;
    if (launch->group_count) {
        a->first_tile = calloc(launch->batch + 1, sizeof *a->first_tile);
        if (!a->first_tile)
            return ts_fail_memory(err);
        for (uint32_t group = 0; group < launch->batch; group++)
            a->first_tile[group + 1] =
                a->first_tile[group] +
                (uint64_t)ts_group_word(launch->table, group, TS_GROUP_TILES_M) * columns(a, group);
    }
    uint64_t tiles = first_tile(a, launch->batch);
    a->whole = calloc(tiles / 64 + 1, sizeof *a->whole);
    if (launch->geometry.splits_k)
        a->joints = calloc(tiles + 1, sizeof *a->joints);
    return (a->whole && (a->joints || !launch->geometry.splits_k)) || ts_fail_memory(err);
}

bool ts_check_launch(const ts_launch *launch, ts_warnings *warnings, ts_error *err)
{
    audit a = {.launch = launch, .scheduler = ts_sched_describe(launch->params.scheduler)->name};
    bool covered = allocate(&a, err) && walk(&a, record, &a, err) && find_gap(&a, err);
    if (warnings)
        warnings->count = 0;
    if (covered && warnings)
        warn(&a, warnings);
    free(a.whole);
    free(a.joints);
    free(a.first_tile);
    return covered;
}

bool ts_check_case(const ts_case *job, ts_warnings *warnings, ts_error *err)
{
    ts_launch launch;
    if (warnings)
        warnings->count = 0;
    if (!ts_launch_plan(job, &launch, err))
        return false;
    bool covered = ts_check_launch(&launch, warnings, err);
    ts_launch_free(&launch);
    return covered;
}
