#include "io/case/sweep.h"
#include "tests/shell.h"

#include <jansson.h>
#include <math.h>

TestSuite(tune, .init = shell_begin, .fini = shell_end);

#define TUNE "tilesim tune --gpu h100 "
#define SMALL TUNE "--gemm 384x640x256 "

static json_t *tuned(const char *options)
{
    shell_result got = shell(TUNE "%s --format json", options);
    cr_assert_eq(got.status, 0, "%s", got.err);
    json_t *root = json_loads(got.out, 0, NULL);
    cr_assert_not_null(root, "%s", got.out);
    return root;
}

static json_t *picks_of(const json_t *root, size_t shape)
{
    return json_object_get(json_array_get(json_object_get(root, "shapes"), shape), "picks");
}

static double number(const json_t *object, const char *member)
{
    cr_assert(json_is_number(json_object_get(object, member)), "%s", member);
    return json_number_value(json_object_get(object, member));
}

Test(tune, picks_ascend_and_only_close_ones_share_a_rank)
{
    json_t *root = tuned("--gemm 128x640x2048 --kernel triton --set group_size_m=1 --top 30"),
           *picks = picks_of(root, 0);
    cr_assert_eq(json_array_size(picks), 30);
    double before = 0, lead = 0, rank = 0;
    for (size_t i = 0; i < json_array_size(picks); i++) {
        const json_t *pick = json_array_get(picks, i);
        double time_us = number(pick, "sim_time_us");
        cr_assert_geq(time_us, before);
        if (number(pick, "rank") != rank) {
            cr_assert(number(pick, "rank") == (double)i + 1 && time_us > lead + 0.99);
            lead = time_us;
        }
        cr_assert_leq(time_us, lead + 1.01);
        rank = number(pick, "rank");
        before = time_us;
    }
    cr_assert_gt(rank, 1);
    json_decref(root);
}

Test(tune, held_parts_reach_cutlasss_types_arguments_and_profiler)
{
    const char *out = shell_ok(SMALL "--tile 128x192x64 --cluster 2x1 --stages 3 --set splits=2 "
                                     "--set raster_order=along_n --set max_swizzle_size=2 "
                                     "--set decomposition_mode=split_k");
    assert_holds(out, "Shape<cute::Int<128>, cute::Int<192>, cute::Int<64>>");
    assert_holds(out, "Shape<cute::_2, cute::_1, cute::_1>");
    assert_holds(out, "StageCount<3>");
    assert_holds(out, "StreamKScheduler");
    assert_holds(out, "::AlongN;");
    assert_holds(out, "::SplitK;");
    assert_holds(out, "INSTANTIATION_LEVEL=9993");
    assert_holds(out, "--m=384 --n=640 --k=256 --raster_order=along_n --swizzle_size=2");
    assert_holds(out, "_128x192x64_2x1x1_0_tn*_align8_stream_k_warpspecialized_cooperative");
}

Test(tune, the_profilers_older_kernels_get_the_transposed_product)
{
    const char *out = shell_ok(SMALL "--gpu a100 --tile 128x256x32 --layout tt");
    assert_holds(out, "ThreadblockShape = cutlass::gemm::GemmShape<128, 256, 32>");
    assert_holds(out, "--m=640 --n=384 --k=256");
    assert_holds(out, "gemm_bf16_128x256_32x*_nn_align8");
}

/* `make check-pastes` has compiled these forms, and found these names in CUTLASS 4.2. */
Test(tune, cutlasss_text_is_what_cutlass_takes)
{
    static const char *const forms[][2] = {
        {"--kernel cutlass_pingpong --tile 64x128x64", "StageCountAutoCarveout<\n    sizeof("},
        {"--dtype tf32 --layout tt --tile 128x128x32", "= cutlass::gemm::EpilogueTransposed;"},
        {"--dtype tf32 --layout tt --tile 128x256x32", "warpspecialized_cooperative'\n"},
        {"--dtype tf32 --layout nn --tile 128x128x32 --stages 3", "AutoCarveout<132096>;"},
        {"--gpu b200 --dtype int8 --tile 128x192x128", "makes no kernel like this one"},
        {"--tile 128x128x64 --set sm_count=100", " --sm-count=100 "},
        {"--gpu a100 --dtype fp32", ", 8>;\nusing WarpShape"},
        {"--gpu b200 --tile 128x224x64", "EpilogueTile = cute::Shape<cute::_128, cute::_32>"},
        {"--gpu b200 --dtype tf32", "_tf32gemm_f32_f32_"},
        {"--gpu b200 --dtype e4m3 --tile 128x192x128", "LEVEL=max "},
        {"--gpu b200 --dtype e5m2", "--runtime_input_datatype_a=e5m2"},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        assert_holds(shell(SMALL "--top 1 %s", forms[i][0]).out, forms[i][1]);
}

Test(tune, tritons_text_says_how_to_launch_a_persistent_kernel)
{
    assert_holds(shell_ok(SMALL "--for triton --scheduler triton_persistent --set num_sms=100"),
                 "NUM_SMS=100, and launch min(100, tiles)");
}

Test(tune, a_held_triton_kernel_gives_its_config)
{
    assert_holds(shell_ok(SMALL "--kernel triton --tile 64x128x32 --stages 4 --set num_warps=4 "
                                "--set group_size_m=2"),
                 "configs = [\n    triton.Config({\"BLOCK_SIZE_M\": 64, \"BLOCK_SIZE_N\": 128, "
                 "\"BLOCK_SIZE_K\": 32, \"GROUP_SIZE_M\": 2}, num_stages=4, num_warps=4),\n]");
}

Test(tune, the_pasted_scenario_runs_and_has_the_same_winner)
{
    shell_ok(SMALL "--for tilesim --top 2 | sed -n '/^gpu:/,$p' > picks.yaml");
    json_t *root = tuned("--gemm 384x640x256 --for tilesim --top 2");
    char time_us[32];
    snprintf(time_us, sizeof time_us, ",%.3f,",
             number(json_array_get(picks_of(root, 0), 0), "sim_time_us"));
    assert_holds(shell_ok("tilesim picks.yaml --format csv | sed -n 2p"), time_us);
    json_decref(root);
}

#define OURS "tilesim tune --gpu h100 --timing graph --for tilesim --kernel tilesim_hopper "

Test(tune, our_kernel_exchanges_its_operands_for_rows_that_no_power_of_two_covers)
{
    assert_holds(shell_ok(OURS "--gemm 288x13824x5120 --top 1 --format csv"), ",144,128,64,");
    shell_refuses(OURS "--gemm 288x13824x5120 --tile 144x96x64", "no power of 2");
}

Test(tune, a_pick_has_the_time_of_its_own_grid)
{
    /* Several schedulers give its 70 tiles of 80x64 to the first 70 CTAs, and some launch more. */
    shell_ok(OURS "--gemm 153x2240x640 --top 1 --format csv >picks.csv");
    shell_ok("tilesim predict picks.csv >again.csv");
    shell_ok("for f in picks again; do awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "
             "\"sim_time_us\") at = i } { print $at }' $f.csv >$f; done; cmp picks again");
}

Test(tune, the_table_of_picks_predicts_the_same_times)
{
    shell_ok(SMALL "--format csv -o picks.csv && tilesim predict picks.csv -o again.csv");
    shell_ok("for f in picks again; do awk -F, 'NR == 1 {for (; $++c != \"sim_time_us\";);} "
             "{print $c}' $f.csv > $f; done; test $(wc -l < picks) = 6 && cmp picks again");
}

Test(tune, listed_configurations_keep_their_measured_times)
{
    json_t *root = tuned("--configs \"$ROOT\"/tests/samples/matmul_kernel.autotune.json "
                         "--gemm 512x512x256 --top 1");
    const json_t *shape = json_array_get(json_object_get(root, "shapes"), 0);
    cr_assert_eq(number(json_object_get(shape, "configurations"), "unlaunchable"), 5);
    cr_assert_gt(number(json_array_get(picks_of(root, 0), 0), "measured_time_us"), 1900);
    assert_holds(json_string_value(json_object_get(root, "paste")), "triton.Config");
    json_decref(root);
}

Test(tune, a_list_goes_on_past_a_shape_that_nothing_can_run)
{
    write_file("shapes.csv", "name,m,n,k,dtype\nup,64,256,128,bf16\nold,64,64,64,fp32\n");
    shell_result got = shell(TUNE "--shapes shapes.csv");
    cr_assert_eq(got.status, 0);
    assert_holds(got.out, "up    64x256x128");
    assert_holds(got.err, "left out 64 x 64 x 64 fp32");
}

Test(tune, no_sizes_winner_beats_the_fixed_choice_over_the_sweep)
{
    json_t *root = tuned("--gemm 1x1024x512 --kernel triton --sweep-m 16,256,4096");
    const json_t *times = json_object_get(json_object_get(root, "fixed"), "sim_time_us");
    double fixed = 1;
    for (size_t i = 0; i < 3; i++)
        fixed *= json_number_value(json_array_get(times, i));
    for (size_t i = 0; i < 3; i++) {
        const json_t *job = json_object_get(json_array_get(picks_of(root, i), 0), "case");
        char options[256];
        snprintf(options, sizeof options,
                 "--gemm 1x1024x512 --kernel triton --sweep-m 16,256,4096 --tile %.0fx%.0fx%.0f "
                 "--stages %.0f --set num_warps=%.0f --set group_size_m=%.0f",
                 number(job, "tile_m"), number(job, "tile_n"), number(job, "tile_k"),
                 number(job, "stages"), number(job, "num_warps"), number(job, "group_size_m"));
        json_t *held = tuned(options);
        double product = 1;
        for (size_t size = 0; size < 3; size++)
            product *= number(json_array_get(picks_of(held, size), 0), "sim_time_us");
        cr_assert_leq(fixed, product * 1.001);
        json_decref(held);
    }
    json_decref(root);
}

#ifdef TS_WITH_CAIRO
Test(tune, a_sweep_is_drawn)
{
    assert_holds(shell_ok(SMALL "--for triton --sweep-m 16:64 --plot m.svg && head -c 300 m.svg"),
                 "<svg");
}
#endif

Test(tune, sweeps_double_or_step_and_end_on_the_last_size)
{
    int64_t m[TS_MAX_SWEEP_POINTS];
    size_t count;
    ts_error err;
    cr_assert(ts_parse_sweep((ts_value){"m", "16:100", TS_NOWHERE}, m, &count, &err));
    cr_assert(count == 4 && m[2] == 64 && m[3] == 100);
    cr_assert(ts_parse_sweep((ts_value){"m", "128:512:128", TS_NOWHERE}, m, &count, &err));
    cr_assert(count == 4 && m[2] == 384);
}

Test(tune, mistakes_name_their_cause)
{
    shell_refuses(TUNE, "give a problem");
    shell_refuses("tilesim tune --gemm 64x64x64", "gpu");
    shell_refuses(TUNE "--gemm 64x64", "give MxNxK");
    shell_refuses(SMALL "--for triton --tile 96x128x64", "powers of two");
    shell_refuses(SMALL "--for cutlass --scheduler hilbert", "hilbert");
    shell_refuses(SMALL "--tile 128x256x64 --stages 9", "shared memory");
    shell_refuses(SMALL "--dtype tf32 --tile 128x16x32", "multiple of tile_k");
    shell_refuses(SMALL "--dtype e4m3 --layout nn", "--layout tn");
    shell_refuses(SMALL "--set max_swizle_size=2", "max_swizzle_size");
    shell_refuses(SMALL "--plot m.png", "--sweep-m");
    shell_refuses(SMALL "--sweep-m 64:16", "ascending");
    shell_refuses(SMALL "--sweep-m 1:100000:1", "limit");
}
