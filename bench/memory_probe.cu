/* A GEMM's loads without its arithmetic, for `make measure-memory`. Each SM runs a pipeline with a
 * warp a stage, whose every step loads two boxes with TMA. memory_rig.py mirrors the structs. */
#include "kernels/hopper_ptx.cuh"

#include <cudaTypedefs.h>

enum source : uint32_t { NO_BOX, HIT, MISS, PAST_EDGE };

struct role {
    source sources[2];
    uint32_t stages;    /* none for an idle SM */
    uint32_t panel;     /* SMs with the same panel read the same boxes */
    uint32_t hit_boxes; /* how many boxes a HIT source goes round */
    /* Step i starts no sooner than delay_ns + i * period_ns after the start of all SMs. */
    uint32_t period_ns, delay_ns;
};

struct tally {
    uint32_t blocks, steps;
    /* Of the steps that start in the timed span: their count, and the summed waits for each box. */
    uint32_t timed_steps, waits_ns[2];
};

namespace
{
constexpr uint32_t BOX_ROWS = 64, BOX_COLUMNS = 64, BOX_BYTES = BOX_ROWS * BOX_COLUMNS * 2;
constexpr uint32_t MAX_SMS = 144, MAX_STAGES = 8, SWIZZLE_BYTES = 1024;
/* Over half of an SM's, so that each gets one CTA. */
constexpr uint32_t SMEM_BYTES = MAX_STAGES * 2 * BOX_BYTES + SWIZZLE_BYTES;
/* A MISS source walks along a row of boxes, then moves to a fresh one. It never comes round. */
constexpr uint32_t ROW_STEPS = 256, MAX_STEPS = 12 * ROW_STEPS, PANELS = 2 * MAX_SMS;
constexpr uint64_t COLUMNS = ROW_STEPS * BOX_COLUMNS;
constexpr uint32_t ROWS = MAX_STEPS / ROW_STEPS * PANELS * BOX_ROWS;
constexpr size_t MATRIX_BYTES = ROWS * COLUMNS * 2, FLUSH_BYTES = 256 << 20;
constexpr uint32_t GATHER_NS = 20000, WARM_UP_NS = 30000, TIMED_NS = 150000, RUN_NS = 190000;
constexpr uint32_t CLUSTER = 3, PROBE_BLOCKS = 2000 * CLUSTER;

struct launch_state {
    role roles[MAX_SMS];
    tally tallies[MAX_SMS];
    unsigned long long start_ns;
};
__device__ launch_state state;
__device__ uint32_t probed[PROBE_BLOCKS];
uint32_t *flush_data;
CUtensorMap matrix_map;

__device__ uint3 box_at(const role &job, uint32_t side, uint32_t step)
{
    source from = job.sources[side];
    uint32_t index = from == HIT ? step % job.hit_boxes : step;
    uint32_t row = (index / ROW_STEPS * PANELS + 2 * job.panel + side) * BOX_ROWS;
    return {index % ROW_STEPS * BOX_COLUMNS, from == PAST_EDGE ? ROWS + row : row, 0};
}

/* The first CTA to ask sets a time by which all will be running. */
__device__ uint64_t common_start_ns()
{
    uint64_t proposed = now_ns() + GATHER_NS, agreed = atomicCAS(&state.start_ns, 0, proposed);
    return agreed ? agreed : proposed;
}

__global__ void stream_boxes(const __grid_constant__ CUtensorMap map)
{
    extern __shared__ char buffers[];
    __shared__ uint64_t barriers[MAX_STAGES][2], shared_start_ns;
    __shared__ volatile uint32_t retired, stopped;
    const role job = state.roles[this_sm()];
    tally *total = &state.tallies[this_sm()], own = {};
    uint32_t stage = threadIdx.x / warpSize;
    if (threadIdx.x == 0) {
        for (uint32_t i = 0; i < 2 * MAX_STAGES; i++)
            barrier_init(&barriers[i / 2][i % 2], 1);
        publish_to_tma();
        retired = 0;
        stopped = 0;
        shared_start_ns = common_start_ns();
        atomicAdd(&total->blocks, 1);
    }
    __syncthreads();
    uint64_t start_ns = shared_start_ns;
    spin_until([=] { return now_ns() >= start_ns; });
    if (stage >= job.stages || !elected())
        return;

    uint32_t buffer = ((shared_address(buffers) - 1) | (SWIZZLE_BYTES - 1)) + 1;
    for (uint32_t step = stage; step < MAX_STEPS; step += job.stages) {
        uint3 boxes[2] = {box_at(job, 0, step), box_at(job, 1, step)};
        uint64_t due_ns = start_ns + job.delay_ns + step * job.period_ns, issued_ns;
        spin_until([&] { return (issued_ns = now_ns()) >= due_ns; });
        if (issued_ns - start_ns >= RUN_NS)
            break;
        for (uint32_t side = 0; side < 2; side++) {
            arrive_expecting(&barriers[stage][side], job.sources[side] ? BOX_BYTES : 0);
            if (job.sources[side])
                tma_load<false>(buffer + (2 * stage + side) * BOX_BYTES, &map, boxes[side],
                                &barriers[stage][side], 0, eviction_policy(false));
        }
        bool timed = issued_ns - start_ns - WARM_UP_NS < TIMED_NS; /* wraps during the warm-up */
        for (uint32_t side = 0; side < 2; side++) {
            wait(&barriers[stage][side], own.steps % 2);
            own.waits_ns[side] += timed * (now_ns() - issued_ns);
        }
        own.steps++;
        own.timed_steps += timed;
        /* As in a GEMM, stages come free in order. */
        spin_until([&] { return retired == step || stopped; });
        retired = step + 1;
    }
    stopped = 1;
    atomicAdd(&total->steps, own.steps);
    atomicAdd(&total->timed_steps, own.timed_steps);
    for (uint32_t side = 0; side < 2; side++)
        atomicAdd(&total->waits_ns[side], own.waits_ns[side]);
}

/* Clusters stay for uneven times, so that later ones land on other sets of SMs. */
__global__ __cluster_dims__(CLUSTER) void note_sms()
{
    probed[blockIdx.x] = this_sm();
    uint64_t end_ns = now_ns() + 3000 + blockIdx.x / 4 % 7 * 500;
    spin_until([=] { return now_ns() >= end_ns; });
}

/* Zeros would travel faster than real data. */
__global__ void fill_with_odd_noise(uint32_t *data)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = i * i * 0x9e3779b97f4a7c15 >> 32 | 1;
}

/* Leaves L2 full of clean lines. No word is zero; the test only keeps the load. */
__global__ void read_through(const uint32_t *data)
{
    if (data[blockIdx.x * blockDim.x + threadIdx.x] == 0)
        __trap();
}
} // namespace

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (cudaError_t status = call)                                                             \
            return cudaGetErrorString(status);                                                     \
    } while (0)

/* These return null, or what went wrong. Call this one first. */
extern "C" const char *prepare(int *sms, uint32_t *box_bytes, uint32_t *timed_ns)
{
    *box_bytes = BOX_BYTES;
    *timed_ns = TIMED_NS;
    CHECK(cudaDeviceGetAttribute(sms, cudaDevAttrMultiProcessorCount, 0));
    for (const void *kernel : {(const void *)stream_boxes, (const void *)note_sms})
        CHECK(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SMEM_BYTES));
    uint32_t *data;
    CHECK(cudaMalloc(&data, MATRIX_BYTES + FLUSH_BYTES));
    flush_data = data + MATRIX_BYTES / sizeof *data;
    fill_with_odd_noise<<<(MATRIX_BYTES + FLUSH_BYTES) / sizeof *data / 1024, 1024>>>(data);
    CHECK(cudaGetLastError());

    PFN_cuTensorMapEncodeTiled_v12000 encode = nullptr;
    CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000,
                                           cudaEnableDefault));
    cuuint64_t sizes[] = {COLUMNS, ROWS, 1}, strides[] = {COLUMNS * 2, MATRIX_BYTES};
    cuuint32_t box[] = {BOX_COLUMNS, BOX_ROWS, 1}, spacing[] = {1, 1, 1};
    if (!encode || encode(&matrix_map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3, data, sizes, strides,
                          box, spacing, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                          CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        return "the driver cannot describe the matrix for TMA";
    return nullptr;
}

/* Writes the SMs of `count` clusters, three each. */
extern "C" const char *probe(uint32_t count, uint32_t *sms)
{
    if (count > PROBE_BLOCKS / CLUSTER)
        return "too many clusters";
    note_sms<<<count * CLUSTER, 32, SMEM_BYTES>>>();
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(sms, probed, count * CLUSTER * sizeof *sms));
    return nullptr;
}

/* Starts from a cold L2. Both arrays have an entry for each of the card's SMs. */
extern "C" const char *run(uint32_t sms, const role *roles, tally *tallies)
{
    launch_state copy = {};
    if (sms > MAX_SMS)
        return "too many SMs";
    for (uint32_t sm = 0; sm < sms; sm++) {
        if (roles[sm].stages > MAX_STAGES || roles[sm].panel >= MAX_SMS || !roles[sm].hit_boxes)
            return "a role's stages, panel or hit_boxes is out of range";
        copy.roles[sm] = roles[sm];
    }
    CHECK(cudaMemcpyToSymbol(state, &copy, sizeof copy));
    read_through<<<FLUSH_BYTES / sizeof *flush_data / 1024, 1024>>>(flush_data);
    CHECK(cudaGetLastError());
    stream_boxes<<<sms, 32 * MAX_STAGES, SMEM_BYTES>>>(matrix_map);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(&copy, state, sizeof copy));
    for (uint32_t sm = 0; sm < sms; sm++) {
        tallies[sm] = copy.tallies[sm];
        if (tallies[sm].blocks != 1)
            return "an SM did not get exactly one CTA; is the GPU in use?";
        if (tallies[sm].steps == MAX_STEPS)
            return "an SM ran out of fresh boxes";
    }
    return nullptr;
}
