#!/bin/sh
# Usage: run.sh TILESIM
# The checks that need a GPU; `make test-gpu` runs them. They take two minutes on an H100.
set -eu
tilesim=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

measure() {
    "$tilesim" measure --gpu card.yaml "$@"
}

# Prints a column of a table that has no quoted commas before it.
column_of() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        { print $at }' "$2"
}

probe_writes_a_description_that_loads() {
    "$tilesim" probe ${TILESIM_BASE_GPU:+--base "$TILESIM_BASE_GPU"} -o card.yaml
    cat >timed.csv <<-END
	case,m,n,k,dtype,kernel,tile,scheduler,group_size_m
	$(for i in $(seq 40); do echo "$i,2048,4096,1024,bf16,tilesim_portable,128x128x32,triton_grouped,$i"; done)
	END
    "$tilesim" predict --gpu card.yaml timed.csv >/dev/null
    families='portable elementwise'
    if head -1 card.yaml | grep -Eq 'H(100|200|800|20)\b'; then families="hopper $families"; fi
}

# `measure --check` fails if a result or any block's sequence of tiles is wrong.
results_and_tile_sequences_are_right() {
    for family in $families; do
        sh "$here/cases.sh" "$tilesim" "$family" >cases.csv
        measure --check cases.csv -o checked.csv
        column_of error checked.csv | grep -v 'cannot run this case' | grep . &&
            fail "a case that its scheduler takes did not run on $family"
        column_of scheduler checked.csv >schedulers
        column_of error checked.csv | paste -d, schedulers - | sed -n 's/,$//p' | sort -u >ran
        sort -u schedulers | cmp -s - ran || fail "a scheduler never ran on $family"
        echo "    $family: $(column_of error checked.csv | grep -c '^$') cases, $(wc -l <ran) schedulers"
    done
}

attention_is_right() {
    case $families in hopper*) ;; *) echo "    skipped: not a Hopper GPU" && return ;; esac
    sh "$here/attention_cases.sh" >cases.csv
    measure --check cases.csv -o checked.csv
    column_of error checked.csv | grep . && fail "a case of attention did not run"
    command -v compute-sanitizer >/dev/null || return 0
    sh "$here/attention_cases.sh" few >few.csv
    for tool in memcheck synccheck racecheck; do
        compute-sanitizer --tool "$tool" --error-exitcode 1 \
            "$tilesim" measure --gpu card.yaml --check few.csv -o sanitized.csv
    done
}

a_users_own_order_runs() {
    printf 'row,col\n1,1\n0,0\n1,0\n0,1\n' >tiles.csv
    for family in $families; do
        [ "$family" = elementwise ] && continue
        printf 'm,n,k,dtype,kernel,tile,scheduler,file\n%s\n' \
            "200,250,512,bf16,tilesim_$family,128x128x64,tile_list,tiles.csv" >listed.csv
        measure --check listed.csv >/dev/null
    done
}

a_users_own_code_runs() {
    command -v nvcc >/dev/null || { echo "    skipped: no nvcc" && return; }
    family=${families%% *} source=$here/../../scenarios/diagonal.h
    [ "$family" = hopper ] && cluster=2 || cluster=1
    cat >own.yaml <<-END
	version: 1
	gpu: card.yaml
	problem: {m: 4400, n: 4400, k: 2048, dtype: bf16}
	kernel: {kind: tilesim_$family, tile: [128, 128, 64], cluster: [$cluster, 1]}
	strategies: [custom]
	END
    "$tilesim" synthesize own.yaml -o order.h >/dev/null
    for header in order.h "$source"; do
        measure --check own.yaml --scheduler-source "$header" -o checked.csv
    done
}

repeated_launches_are_timed() {
    head -2 timed.csv | sed "s/tilesim_portable,128x128x32/tilesim_${families%% *},128x128x64/" >one.csv
    for timing in graph sustained; do
        measure one.csv --timing $timing -o times.csv
        for column in time_us cublas_time_us; do
            column_of $column times.csv | grep -q '^[1-9]' || fail "no $column under $timing"
        done
    done
}

an_interrupted_run_resumes() {
    # The limit on file size stops the run part of the way through.
    (ulimit -f 4 && measure timed.csv -o times.csv) 2>/dev/null && fail "the run did not stop"
    cp times.csv.partial kept
    measure timed.csv -o times.csv --resume
    head -c "$(wc -c <kept)" times.csv | cmp -s - kept || fail "finished rows changed"
    [ "$(column_of time_us times.csv | grep -c '^[1-9]')" = 40 ] || fail "rows are missing"
    "$tilesim" compare --gpu card.yaml times.csv >/dev/null
}

a_trace_holds_every_tile() {
    head -2 timed.csv >one.csv
    measure one.csv --trace trace.json >/dev/null
    [ "$(grep -c '"name":"tile ' trace.json)" = 512 ] || fail "the trace lacks tiles"
}

counters_see_the_operands_read_once() {
    command -v ncu >/dev/null || { echo "    skipped: no ncu" && return; }
    measure one.csv --counters -o counted.csv
    bytes=$(column_of dram_read_bytes counted.csv) operands=$(((2048 + 4096) * 1024 * 2))
    if [ "$bytes" -lt "$operands" ] || [ "$bytes" -gt $((3 * operands)) ]; then
        fail "DRAM gave $bytes bytes for operands of $operands"
    fi
}

sanitizers_find_nothing() {
    command -v compute-sanitizer >/dev/null || { echo "    skipped: no compute-sanitizer" && return; }
    for family in $families; do
        sh "$here/cases.sh" "$tilesim" "$family" few
    done | awk 'NR == 1 || !/^case,/' >few.csv
    for tool in memcheck synccheck racecheck; do
        compute-sanitizer --tool "$tool" --error-exitcode 1 \
            "$tilesim" measure --gpu card.yaml --check few.csv -o sanitized.csv
    done
}

for check in probe_writes_a_description_that_loads results_and_tile_sequences_are_right \
    a_users_own_order_runs a_users_own_code_runs repeated_launches_are_timed \
    an_interrupted_run_resumes a_trace_holds_every_tile \
    counters_see_the_operands_read_once sanitizers_find_nothing attention_is_right; do
    echo "$check"
    "$check"
done
echo "All checks on the GPU passed."
