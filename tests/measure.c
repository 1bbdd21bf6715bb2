/* `measure` and `probe` on the card of tests/gpu/fake_device.c. The kernels need `make test-gpu`.
 */
#include "io/trace/timeline_file.h"
#include "kernels/harness/device.h"
#include "tests/shell.h"

#define ROW(name, m) name ",h100," #m ",512,256,bf16,tilesim_hopper,128x128x64,sm90_persistent\n"

/* The program looks for the library beside its own file. */
static void begin(void)
{
    shell_begin();
    shell_ok("program=$(realpath ../bin/tilesim) && rm ../bin/tilesim && cp \"$program\" ../bin && "
             "cp \"${program%/*}/fake-device.so\" ../bin/" TS_DEVICE_LIBRARY);
    write_file("cases.csv", "case,gpu,m,n,k,dtype,kernel,tile,scheduler\n" ROW("a", 128)
                                ROW("b", 256) ROW("c", 1000));
}

TestSuite(measure, .init = begin, .fini = shell_end);

Test(measure, a_row_holds_the_median_the_spread_cublas_and_the_origin)
{
    const char *out = shell_ok("tilesim measure cases.csv | tee times.csv");
    assert_holds(out, ",grid_x,grid_y,time_us,time_iqr_pct,warm_time_us,");
    assert_holds(out, ",131.00,2.3,121.00,,,,,,,99.00,,Fake H100,1.0,13.0,events-median-of-7\nb,");
    assert_holds(out, ",1003.00,0.3,,"); /* too long for a warm time */
    assert_holds(out, ",6,384,160,230400,");
    shell_ok("tilesim compare times.csv && tilesim measure times.csv | cmp - times.csv");
}

Test(measure, a_graph_gives_the_median_of_five_replays_and_names_its_method)
{
    /* The fake card's replays take M + 0, 3, 6, 2 and 5 us. */
    assert_holds(shell_ok("tilesim measure cases.csv --timing graph | tee times.csv"),
                 ",131.00,2.3,,,,,,,,99.00,,Fake H100,1.0,13.0,graph-median-of-5\nb,");
    shell_ok("tilesim compare times.csv && tilesim measure times.csv | cmp - times.csv");
    shell_refuses("tilesim measure cases.csv --timing kernel", "ncu_time_us");
}

Test(measure, a_graph_lasts_a_millisecond_and_rotates_through_256_mib_of_weights)
{
    /* B has 32 MiB, so 8 copies; launches of 100 us round up from 10 to 16. */
    const char *big = "sed -i '3,$d; s/128,512,256/100,4096,4096/' cases.csv";
    assert_holds(shell("%s && FAKE_LOG=1 tilesim measure cases.csv --timing graph", big).err,
                 "graph of 16 over 8 copies: 128 rows\n");
    assert_holds(shell("FAKE_LOG=1 tilesim measure cases.csv --timing graph --cache warm").err,
                 "graph of 10 over 1 copies: 128 rows\n");
}

Test(measure, sustained_cases_of_one_problem_take_turns_with_cublas_in_both_directions)
{
    shell_result result =
        shell("sed -i '3s/256,512/128,512/; 3s/128x128/64x128/' cases.csv && "
              "FAKE_LOG=1 tilesim measure cases.csv --timing sustained --cache warm 2>log && "
              "sed 's/.*: //' log | tr '\\n' , >&2");
    cr_assert_eq(result.status, 0);
    assert_holds(
        result.err,
        "cublas,128 rows,64 rows,cublas,cublas,64 rows,128 rows,128 rows,64 rows,cublas,cublas,"
        "64 rows,128 rows,cublas,128 rows,cublas,cublas,128 rows,");
    assert_holds(result.out, ",99.00,,Fake H100,1.0,13.0,sustained-mean-of-4\nb,");
}

Test(measure, a_broken_order_of_the_users_never_reaches_the_gpu)
{
    write_file("../bin/nvcc",
               "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done; echo made >\"$2\"\n");
    shell_ok(
        "chmod +x ../bin/nvcc && sed -i s/sm90_persistent/custom/ cases.csv && "
        "cp \"$ROOT/scenarios/diagonal.h\" . && sed 's/% shape->cols;/% 2;/' diagonal.h >bad.h");
    assert_holds(shell_ok("NVCC=nvcc tilesim measure cases.csv --scheduler-source diagonal.h"),
                 ",131.00,");
    shell_refuses("NVCC=nvcc tilesim measure cases.csv --scheduler-source bad.h",
                  "repeats the tile");
}

Test(measure, a_case_that_our_kernels_cannot_run_is_reported_and_not_replaced)
{
    shell_result result = shell("sed '3s/bf16/e5m2/; 4s/128x128/96x96/' cases.csv >odd.csv && "
                                "tilesim measure odd.csv");
    cr_assert_eq(result.status, 0);
    assert_holds(result.out, ",131.00,");
    assert_holds(result.out, ",,,,,,,,,,,,\"tilesim_hopper has no e5m2");
    assert_holds(result.out, "has no tile 96x96x64");
    assert_holds(result.err, "2 of 3 cases did not run");
}

Test(measure, another_librarys_scenario_runs_only_when_a_kernel_is_named)
{
    shell_refuses("tilesim measure \"$ROOT/scenarios/h100.yaml\"", "--kernel");
    const char *out =
        shell_ok("tilesim measure \"$ROOT/scenarios/h100.yaml\" --kernel tilesim_hopper");
    assert_holds(out, "\nrow_major,h100,");
    cr_assert_null(strstr(out, "cutlass_cooperative"));
}

Test(measure, times_are_not_filed_under_another_cards_name)
{
    shell_refuses("tilesim measure cases.csv --gpu h200", "this card is Fake H100");
    shell_refuses("tilesim measure cases.csv --gpu h100-pcie", "this card is Fake H100");
}

Test(measure, a_wrong_result_gets_no_time_and_fails_the_run)
{
    shell_result result = shell("FAKE_FAULT=result tilesim measure cases.csv");
    cr_assert_eq(result.status, 1);
    assert_holds(result.out, "5 elements differ from the reference, first in row 2 and column 3");
    assert_holds(result.out, ",1003.00,");
    cr_assert_null(strstr(result.out, "259.00"));
}

Test(measure, two_swapped_tiles_fail_the_check)
{
    shell_ok("tilesim measure --check cases.csv");
    shell_result result = shell("FAKE_FAULT=order tilesim measure --check cases.csv");
    cr_assert_eq(result.status, 1);
    assert_holds(result.out, "wrong order: on the GPU, turn 0 of CTA 6 was not tile");
}

Test(measure, a_killed_run_resumes_only_with_its_own_cases_and_card)
{
    cr_assert_neq(shell("FAKE_FAULT=crash tilesim measure cases.csv -o times.csv").status, 0);
    shell_ok("test ! -e times.csv && test $(wc -l <times.csv.partial) = 2");
    shell_refuses("tilesim measure cases.csv -o times.csv", "--resume");
    shell_refuses("FAKE_DRIVER=2.0 tilesim measure cases.csv -o times.csv --resume",
                  "another card, driver or method");
    shell_refuses("sed 2d cases.csv | tilesim measure - -o times.csv --resume", "other cases");
    shell_ok("sed -i s/131.00/131.11/ times.csv.partial && "
             "tilesim measure cases.csv -o times.csv --resume && "
             "tilesim measure cases.csv | sed s/131.00/131.11/ | cmp - times.csv");
}

Test(measure, the_input_is_never_overwritten)
{
    shell_refuses("tilesim measure cases.csv -o ./cases.csv", "different files");
    shell_refuses("tilesim measure cases.csv --trace cases.csv", "different files");
}

Test(measure, a_trace_loads_as_a_measured_timeline_that_starts_at_zero)
{
    ts_timelines set;
    ts_error err;
    shell_ok("sed -i s/1000/8192/ cases.csv && tilesim measure cases.csv --trace trace.json");
    cr_assert(ts_timelines_load("trace.json", &set, &err), "%s", err.message);
    cr_assert_eq(set.count, 3);
    const ts_timeline *t = &set.runs[2];
    cr_assert(t->measured);
    cr_assert_str_eq(t->label, "c");
    cr_assert_eq(t->span_count, 64 * 4);
    cr_assert_eq(t->spans[0].start_ns, 0);
    cr_assert_eq(t->duration_ns, 2000);
    cr_assert_eq(t->spans[t->span_count - 1].wave, 1);
    ts_timelines_free(&set);
}

Test(measure, the_shipped_traces_load_as_measured_timelines)
{
    static const char *const names[] = {"swizzle", "stream-k", "portable"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ts_timelines set;
        ts_error err;
        cr_assert_eq(shell("cp \"$ROOT/scenarios/measured/traces/%s.json\" t", names[i]).status, 0);
        cr_assert(ts_timelines_load("t", &set, &err), "%s", err.message);
        cr_assert(set.runs[0].measured);
        ts_timelines_free(&set);
    }
}

Test(measure, counters_go_to_the_rows_that_were_profiled)
{
    write_file("../bin/ncu", "#!/bin/sh\n"
                             "[ \"$1\" != --version ] || exec echo 1\n"
                             "[ -z \"$DENIED\" ] || { echo ==ERROR== ERR_NVGPUCTRPERM; exit 1; }\n"
                             "while [ \"${1#-}\" != \"$1\" ]; do shift; done\n"
                             "echo '\"ID\",\"Kernel Name\",\"dram__bytes_read.sum\"'\n"
                             "echo '\"\",\"\",\"byte\"'\n"
                             "exec \"$@\"\n");
    const char *out = shell_ok("chmod +x ../bin/ncu && sed -i 3s/bf16/e5m2/ cases.csv && "
                               "tilesim measure cases.csv --counters");
    assert_holds(out, ",131.00,2.3,121.00,,,128000,");
    assert_holds(out, ",1003.00,0.3,,,,1000000,");
    shell_result result = shell("DENIED=1 tilesim measure cases.csv --counters");
    cr_assert_eq(result.status, 1);
    assert_holds(result.err, "ERR_NVGPUCTRPERM");
}

Test(measure, every_scheduler_is_among_the_hardware_checks)
{
    shell_ok("sh \"$ROOT/tests/gpu/cases.sh\" tilesim portable >checks.csv && "
             "tilesim measure --gpu h100 --check checks.csv -o checked.csv && "
             "for header in $(sed -n 's/^#include \"\\(.*\\).h\"/\\1/p' "
             "\"$ROOT/model/sched/list.h\" | grep -Ev 'tile_list|custom|attention'); do "
             "grep -q \",$header,.*,,Fake\" checked.csv || exit; done");
}

Test(measure, every_attention_scheduler_is_among_the_hardware_checks)
{
    shell_ok("sh \"$ROOT/tests/gpu/attention_cases.sh\" >checks.csv && "
             "tilesim measure --gpu h100 --check checks.csv -o checked.csv && "
             "for header in $(sed -n 's/^#include \"\\(.*\\).h\"/\\1/p' "
             "\"$ROOT/model/sched/attention/list.h\"); do "
             "grep -q \",$header,.*,,Fake\" checked.csv || exit; done");
}

Test(measure, attention_that_our_kernel_lacks_is_named)
{
    write_file("odd.csv",
               "heads,kv_heads,head_dim,scheduler,splits,pack_gqa,seqlen_q,dtype\n"
               "8,2,128,,,,512,bf16\n8,2,96,,,,512,bf16\n8,2,64,fa3_single_tile,2,,512,bf16\n"
               "7,1,128,fa3_single_tile,,true,512,bf16\n8,2,64,,,,512,fp16\n");
    shell_result result = shell("tilesim measure odd.csv --gpu h100 --kernel tilesim_attention");
    assert_holds(result.err, "4 of 5 cases did not run");
    assert_holds(result.out, "head_dim of 64 or 128, not 96");
    assert_holds(result.out, "does not split K/V");
    assert_holds(result.out, "cannot pack 7 heads into 128 rows");
    assert_holds(result.out, "only bf16");
}

Test(measure, without_the_library_it_says_what_to_build)
{
    shell_result result = shell("rm ../bin/*.so && tilesim measure cases.csv -o times.csv");
    cr_assert_eq(result.status, 1);
    assert_holds(result.err, "make kernels");
    assert_holds(shell("tilesim probe -o card.yaml").err, "NVIDIA GPU");
    cr_assert_str_eq(shell_ok("ls"), "cases.csv\n");
}

Test(measure, probe_finds_the_cards_structure_and_its_description_loads)
{
    const char *out = shell_ok("tilesim probe --base a100 -o card.yaml && cat card.yaml");
    assert_holds(out, "gpcs: [32, 32, 32, 32]\ngpc_partitions: [0, 1, 0, 1]\n");
    assert_holds(out, "loose_sms: {value: 4,");
    assert_holds(out, "max_cluster_size: {value: 8,");
    assert_holds(out, "dram_gbps: {value: 2640,");
    assert_holds(out, "DRAM 2640, L2 6600, one SM 50\n");
    assert_holds(out, "an L2 hit 150, the link adds 90, a miss adds 200\n");
    assert_holds(out, "40 MiB of private data and 20 MiB of shared data");
    shell_ok(
        "tilesim probe -o card.yaml && tilesim measure cases.csv --gpu card.yaml >times.csv && "
        "tilesim compare times.csv --gpu card.yaml");
}

Test(measure, every_strategy_of_the_example_has_a_time_on_our_own_kernel)
{
    shell_ok("tilesim \"$ROOT/scenarios/h100.yaml\" --format csv | awk -F, '"
             "NR == 1 { at = 1; while (at < NF && $at != \"own_time_us\") at++; next } "
             "!($at > 0) { missing++ } END { exit missing || NR < 10 }'");
}
