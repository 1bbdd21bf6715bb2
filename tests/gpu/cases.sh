#!/bin/sh
# Usage: cases.sh TILESIM hopper|portable|elementwise [few]
# Prints a table of awkward cases for one of our kernels, under every registered scheduler. It has
# no gpu column. `few` keeps to what a sanitizer gets through in seconds.
# shellcheck disable=SC2258 # trailing commas are empty cells
set -eu
tilesim=$1 family=$2 few=${3:-}
count=0

# Each takes m,n,k,batch,groups,dtype,layout then tile,cluster,stages then the scheduler's columns.
row() {
    count=$((count + 1))
    case $1 in ,*) kind=grouped ;; *) kind=gemm ;; esac
    [ "$family" != elementwise ] || kind=elementwise
    echo "$count,$kind,$1,tilesim_$family,$2,$3,${4:-,}"
}

every_scheduler() {
    for scheduler in $schedulers; do row "$1" "$2" "$scheduler,,,,,"; done
    special_schedules "$1" "$2"
}

# One of each way in which a kernel is driven: padding, split K, skipped tiles, dynamic work.
special_schedules() {
    for schedule in sm90_persistent,8,,,, sm90_stream_k,2,stream_k,,, sm90_stream_k,,split_k,3,, \
        cutlass_identity,,,,2, loop_nest,,,,3,true tiled_cohort,,,,, sm100_clc,3,,,,; do
        row "$1" "$2" "$schedule"
    done
    for dealing in place counter; do row "$1" "$2" serpentine,,,,, "$dealing,8"; done
}

echo case,problem_kind,m,n,k,batch,groups,dtype,layout,kernel,tile,cluster,stages,\
scheduler,max_swizzle_size,decomposition_mode,splits,split_k,persistent,dealing,tail_splits

if [ "$family" = elementwise ]; then
    for problem in 1,1,1,1,,bf16, 33,77,3,2,,fp16, 1000,333,6,1,,fp32,; do
        row "$problem" ,, tvm_bind,,,,,
    done
    [ -n "$few" ] || row 4099,8191,2,1,,bf16, ,, tvm_bind,,,,,
    exit
fi

# tile_list and custom need a file, and have checks of their own. So has attention.
schedulers=$("$tilesim" list | sed -n '/^$/q; /tile_list/d; /^  custom /d; /^  fa[23]_/d
    /^  [a-z_]*attention[a-z_]* /d; s/^  \([a-z0-9_]\{1,\}\) .*/\1/p')
experts='300 0 17 128 1 513'
if [ "$family" = hopper ]; then
    kernels='128x256x64,2x1, 64x128x64,1x1,3 256x128x64,1x2,2 16x48x256,1x2,'
    more='128x256x64,1x1, 128x192x64,2x2, 128x128x64,4x1, 128x64x64,1x4, 64x256x64,4x2, 128x128x64,3x1,
        32x80x128,2x1, 128x144x64,1x2, 176x128x64,2x2, 48x64x256,1x4,'
    layouts=tn
else
    kernels='128x128x32,1x1,4 64x64x64,1x1,2'
    more='128x128x64,1x1,3 64x64x64,1x1,6'
    layouts='tn tt nn nt'
fi

for kernel in $kernels; do
    special_schedules 150,270,1100,1,,bf16,tn "$kernel"
    for layout in $layouts; do row "150,270,330,1,,fp16,$layout" "$kernel" morton,,,,,true; done
    row ",136,200,1,130 0 17 1,fp16,tn" "$kernel" sm90_grouped,,,,,
done
# Clusters find their places only if there are several waves.
[ "$family" != hopper ] || row 200,200,64,1,,bf16,tn 16x16x64,2x1,2 serpentine,,,,,
[ "$family" != hopper ] || row 70,270,1100,1,,e4m3,tn 64x112x256,1x1, serpentine,,,,, ,4
[ "$family" != hopper ] || special_schedules 150,270,1100,1,,bf16,tn 80x64x64,1x2,3
[ -z "$few" ] || exit 0

row 4400,2100,64,1,,bf16,tn "${kernels%% *}" serpentine,,,,,
if [ "$family" = hopper ]; then
    for width in 16 32 48 64 80 96 112 128 144 160 176 192 208 224 256; do
        for rows in 16 32 64 128; do
            for dtype in bf16 fp16; do
                row "203,1001,3000,1,,$dtype,tn" "${rows}x${width}x64,1x1," serpentine,,,,, ,8
            done
            row "7,1001,3000,2,,e4m3,tn" "${rows}x${width}x128,1x2," serpentine,,,,, ,8
        done
        case $width in 16 | 32 | 64 | 128 | 256) continue ;; esac
        for columns in 64 128; do
            for splits in 1 3 16; do
                row "403,601,3000,1,,fp16,tn" "${width}x${columns}x64,1x2," serpentine,,,,, ",$splits"
            done
            row "203,1001,3000,2,,e4m3,tn" "${width}x${columns}x128,2x1," serpentine,,,,, ,8
        done
    done
    special_schedules 1000,2000,8192,1,,e4m3,tn 256x128x128,1x2,
    special_schedules ",264,200,1,$experts,e4m3,tn" 128x256x128,2x1,
fi

for kernel in $kernels $more; do
    for layout in $layouts; do special_schedules "301,523,779,1,,bf16,$layout" "$kernel"; done
    special_schedules ",264,200,1,$experts,fp16,tn" "$kernel"
done
for problem in 1,1,1,1,,bf16,tn 3001,4999,1003,1,,bf16,tn 777,650,2048,3,,fp16,tn \
    128,9000,64,1,,fp16,tn ",3000,520,1,$experts,bf16,tn"; do
    for kernel in $kernels $more; do every_scheduler "$problem" "$kernel"; done
done
