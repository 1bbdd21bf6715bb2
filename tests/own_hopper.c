/* What tilesim_hopper does that the libraries' kernels do not, on paper. */
#include "model/launch_rules.h"
#include "tests/ideal_gpu.h"

static ts_launch last_planned;

static void release(void)
{
    ts_launch_free(&last_planned);
}

TestSuite(own_hopper, .init = make_ideal, .fini = release);

static const ts_launch *planned(ts_case job)
{
    ts_error err;
    release();
    cr_assert(ts_launch_plan(&job, &last_planned, &err), "%s", err.message);
    return &last_planned;
}

static ts_case in_a_graph(ts_case job)
{
    job.timing = TS_GRAPH;
    return job;
}

/* Of the 16 SMs. */
static double start_us(int64_t ctas, ts_timing_method timing)
{
    ts_case job = tiles(1, ctas, 10);
    job.kernel.cluster_n = 2;
    job.timing = timing;
    return run(job).time_us - 10 * STEP_US;
}

Test(own_hopper, clusters_are_set_up_early_as_far_as_sms_are_idle)
{
    kind.overlaps_launches = 1;
    kind.prologue_cycles = 100;
    kind.cluster_cycles = 900;
    kind.gap_cycles = 2000;
    assert_near(start_us(8, TS_GRAPH), 0.1, 1e-3);
    assert_near(start_us(12, TS_GRAPH), 0.1 + 0.9 * 8 / 12, 1e-3); /* 4 SMs are idle, 8 come free */
    assert_near(start_us(16, TS_GRAPH), 1, 1e-3);
    assert_near(start_us(8, TS_EVENTS), 1, 1e-3);
    /* Between half and 70% of the SMs, launches do not overlap. */
    assert_near(start_us(10, TS_GRAPH), 3, 1e-3);
}

Test(own_hopper, only_a_placed_grid_pays_for_finding_its_places)
{
    kind.claim_cycles = 1000;
    ts_case job = tiles(8, 4, 10);
    job.order = paper_order("serpentine", KNOBS("dealing", "block"));
    assert_near(run(job).time_us, 20 * STEP_US, 1e-4);
    job.order = paper_order("serpentine", KNOBS("dealing", "place"));
    assert_near(run(job).time_us, 20 * STEP_US + 1, 1e-4);
}

Test(own_hopper, loads_are_aligned_only_in_a_placed_grid_with_time_to_spare)
{
    ts_case job = tiles(8, 4, 10);
    job.order = paper_order("serpentine", KNOBS("dealing", "place"));
    kind.align_cycles = 256;
    cr_assert_eq(ts_launch_align_cycles(planned(job)), 256);
    kind.align_cycles = 512; /* a whole k-block */
    cr_assert_eq(ts_launch_align_cycles(planned(job)), 0);
    kind.align_cycles = 256;
    job.order = paper_order("serpentine", KNOBS("dealing", "block"));
    cr_assert_eq(ts_launch_align_cycles(planned(job)), 0);
}

Test(own_hopper, a_part_of_one_k_block_cannot_hide_its_ticket)
{
    kind.gather_cycles = 100;
    kind.ticket_cycles = 1000;
    for (int64_t each = 1; each <= 2; each++) {
        ts_case job = tiles(1, 1, 2 * each);
        job.order =
            paper_order("sm90_stream_k", KNOBS("decomposition_mode", "split_k", "splits", "2"));
        assert_near(run(job).time_us, (double)each * STEP_US + 0.1 + (each == 1 ? 1 : 0), 1e-4);
    }
}

Test(own_hopper, only_the_last_tile_waits_for_its_stores)
{
    kind.last_store_cycles = 10; /* for each of a tile's 32 KiB */
    assert_near(run(tiles(12, 4, 10)).time_us, 30 * STEP_US + 0.32, 1e-4);
}

Test(own_hopper, no_k_block_is_shorter_than_its_loader_takes)
{
    kind.loader_cycles = 511;
    assert_near(run(tiles(1, 1, 10)).time_us, 10 * STEP_US, 1e-4);
    kind.loader_cycles = 700;
    assert_near(run(tiles(1, 1, 10)).time_us, 7, 1e-4);
}

Test(own_hopper, exchanged_operands_spare_the_padding_to_64_rows)
{
    ts_case job = tiles(1, 1, 10);
    job.problem.m = job.kernel.tile_m = 144;
    assert_near(run(job).time_us, 10 * STEP_US * 192 / 128, 1e-4);
    kind.swaps_any_height = 1;
    assert_near(run(job).time_us, 10 * STEP_US * 144 / 128, 1e-4);
}

Test(own_hopper, edge_tiles_ask_l2_for_no_zeros)
{
    kind.load_warps = 4;
    ts_case job = tiles(2, 2, 10);
    job.problem.m = job.problem.n = 128 + 32;
    assert_near(run(job).l2_read_bytes, 10 * 8 * BOX_BYTES, 1e-6);
    kind.trims_rows = 1;
    assert_near(run(job).l2_read_bytes, 10 * 5 * BOX_BYTES, 1e-6);
}

Test(own_hopper, cold_weights_are_evicted_first_if_the_rest_fits)
{
    /* A is 10 boxes, the output 32, and B 160. */
    ts_case job = in_a_graph(tiles(1, 16, 10));
    gpu.l2_bytes = 84 * BOX_BYTES;
    kind.kept_l2_share = 0.49;
    cr_assert_not(ts_launch_streams_weights(planned(job)));
    kind.kept_l2_share = 0.5;
    cr_assert(ts_launch_streams_weights(planned(job)));
    cr_assert_not(ts_launch_streams_weights(planned(tiles(1, 1, 10))), "B is no larger than A");
    job.cache = TS_WARM;
    cr_assert_not(ts_launch_streams_weights(planned(job)), "B is to stay in L2");
}

Test(own_hopper, weights_that_are_evicted_first_leave_a_in_l2)
{
    /* L2 keeps 4 boxes. The launch before has read 5 since it left the first of A's two. */
    ts_case job = in_a_graph(tiles(2, 8, 1));
    job.order = paper_order("sm90_persistent", KNOBS("raster_order", "along_m"));
    gpu.l2_bytes = 40 * BOX_BYTES;
    gpu.l2_usable = 0.1;
    assert_near(run(job).dram_a_bytes, BOX_BYTES, 1e-6);
    kind.kept_l2_share = 1;
    cr_assert_eq(run(job).dram_a_bytes, 0);
}
