#include "sim/placement.h"

#include "model/launch_rules.h"
#include "model/random.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    const ts_gpu *gpu;
    ts_sm_site sites[TS_MAX_SMS];
    uint16_t seat[TS_MAX_SMS]; /* each SM's position in its GPC */
    uint32_t sms, first_loose;
} chip;

static void map_chip(const ts_gpu *gpu, chip *c)
{
    c->gpu = gpu;
    c->sms = (uint32_t)gpu->sms;
    c->first_loose = c->sms - (uint32_t)gpu->loose_sms;
    ts_gpu_sites(gpu, c->sites);
    uint16_t seated[TS_MAX_GPCS] = {0};
    for (uint32_t sm = 0; sm < c->sms; sm++)
        c->seat[sm] = seated[c->sites[sm].gpc]++;
}

static ts_place place_at(const chip *c, uint32_t sm, uint32_t depth)
{
    return (ts_place){.sms = {(uint16_t)sm},
                      .depth = (uint16_t)depth,
                      .gpc = c->sites[sm].gpc,
                      .partition = c->sites[sm].partition,
                      .cpc = (uint16_t)(c->seat[sm] / 2 % (uint32_t)c->gpu->cpcs)};
}

/* The i-th SM when the loose ones come first. */
static uint32_t loose_first(const chip *c, uint32_t i)
{
    return (i + c->first_loose) % c->sms;
}

/* Clusters are dealt round the GPCs. Returns how many places it filled. */
static uint32_t deal(const chip *c, uint32_t size, uint32_t depth, ts_place *places,
                     uint32_t wanted)
{
    ts_place filling[TS_MAX_GPCS + 1];
    uint32_t ranks[TS_MAX_GPCS + 1] = {0}, count = 0;
    for (uint32_t i = 0; i < c->sms && count < wanted; i++) {
        uint32_t sm = loose_first(c, i);
        bool loose = sm >= c->first_loose;
        if (loose && size > 2)
            continue;
        uint32_t g = loose ? TS_MAX_GPCS : c->sites[sm].gpc;
        if (ranks[g] == 0)
            filling[g] = place_at(c, sm, depth);
        filling[g].sms[ranks[g]++] = (uint16_t)sm;
        if (ranks[g] == size) {
            places[count++] = filling[g];
            ranks[g] = 0;
        }
    }
    return count;
}

/* CTAs without clusters spread over the SM pairs, and are then numbered one GPC after another. */
static uint32_t fill(const chip *c, uint32_t depth, ts_place *places, uint32_t wanted)
{
    bool taken[TS_MAX_SMS] = {false};
    uint32_t chosen = 0, count = 0;
    for (uint32_t half = 0; half < 2; half++)
        for (uint32_t i = half; i < c->sms && chosen < wanted; i += 2, chosen++)
            taken[loose_first(c, i)] = true;
    for (uint32_t g = 0; g < c->gpu->gpc_count; g++)
        for (uint32_t i = 0; i < c->sms; i++) {
            uint32_t sm = loose_first(c, i);
            if (taken[sm] && c->sites[sm].gpc == g)
                places[count++] = place_at(c, sm, depth);
        }
    return count;
}

/* Where partitions are separate dies, consecutive CTAs go to consecutive dies. */
static uint32_t scatter(const chip *c, uint32_t depth, ts_place *places, uint32_t wanted)
{
    uint32_t next[TS_MAX_PARTITIONS] = {0}, dies = (uint32_t)c->gpu->l2_partitions, count = 0;
    for (uint32_t die = 0; count < wanted && count < c->sms; die = (die + 1) % dies) {
        while (next[die] < c->sms && c->sites[next[die]].partition != die)
            next[die]++;
        if (next[die] < c->sms)
            places[count++] = place_at(c, next[die]++, depth);
    }
    return count;
}

static int by_seat(const void *left, const void *right, void *seats)
{
    const ts_place *a = left, *b = right;
    int apart = ((uint16_t *)seats)[a->sms[0]] - ((uint16_t *)seats)[b->sms[0]];
    return apart ? apart : a->depth - b->depth;
}

/* SMs come free in no order that follows the chip's layout. */
static void shuffle(ts_place *places, uint32_t count)
{
    uint64_t state = 1;
    for (uint32_t left = count; left > 1; left--) {
        ts_place *other = &places[(uint32_t)(ts_random_unit(&state) * left)],
                 last = places[left - 1];
        places[left - 1] = *other;
        *other = last;
    }
}

void ts_place_clusters(const ts_launch *launch, ts_place *places, uint32_t count)
{
    chip c;
    map_chip(launch->job.gpu, &c);
    uint32_t size = ts_launch_cluster_size(launch);
    bool dies = c.gpu->l2_partitions > 1 && !c.gpu->l2_linked;
    for (uint32_t depth = 0, filled = 0; filled < count; depth++) {
        assert(depth < launch->occupancy.ctas_per_sm);
        if (size > 1)
            filled += deal(&c, size, depth, places + filled, count - filled);
        else if (dies)
            filled += scatter(&c, depth, places + filled, count - filled);
        else
            filled += fill(&c, depth, places + filled, count - filled);
    }
    if (launch->geometry.placed) {
        uint16_t seats[TS_MAX_SMS];
        ts_seat_sms(c.sites, c.sms, seats);
        qsort_r(places, count, sizeof *places, by_seat, seats);
    } else if (ts_launch_overlaps(launch)) {
        shuffle(places, count);
    }
}
