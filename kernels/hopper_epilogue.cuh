/* A math warp's way out for its results, in chunks of 16 rows by 64 columns: registers, shared
 * memory, then TMA. A warp has buffers for two chunks. It keeps any others in registers, rounded,
 * and sends them from within the next mainloop, so the tensor cores never wait for a store. */
#ifndef TS_HOPPER_EPILOGUE_CUH
#define TS_HOPPER_EPILOGUE_CUH

#include "kernels/hopper_ptx.cuh"

constexpr int CHUNK_COLS = ROW_BYTES / 2;
constexpr int CHUNK_BYTES = CHUNK_ROWS * ROW_BYTES, CHUNK_PAIRS = 16, WARP_BUFFERS = 2;

/* With exchanged operands a warp has 16 columns of the output, in blocks of 16 rows. */
constexpr int BLOCK = 16, BLOCK_BYTES = BLOCK * BLOCK * 2,
              BLOCKS_AT_ONCE = WARP_BUFFERS * CHUNK_BYTES / BLOCK_BYTES;

/* Half a row of a block in a buffer, swizzled so that eight rows lie in different banks. */
__device__ inline uint8_t *half_row(uint8_t *block, uint32_t row, uint32_t half)
{
    return block + row * 32 + (half ^ row / 4 % 2) * 16;
}

/* Lays a block out as it lies in the output. A thread has four pairs of it. */
__device__ inline void buffer_block(uint8_t *block, const uint32_t *pairs)
{
    uint32_t lane = threadIdx.x % WARP;
    store_transposed_matrices(
        shared_address(half_row(block, lane / 16 * 8 + lane % 8, lane / 8 % 2)), pairs);
}

/* Writes it to `row` and `col` of the tile, a sector for each row. */
__device__ inline void write_block(const hopper_args &args, uint8_t *block, const work_tile &p,
                                   uint32_t row, uint32_t col)
{
    uint32_t line = threadIdx.x % WARP / 2, half = threadIdx.x % 2;
    uint4 vector = *(uint4 *)half_row(block, line, half);
    row += p.row + line;
    col += p.col + half * 8;
    if (row < p.row_end && col < args.n)
        *(uint4 *)output_at(args, p.a_batch, row, col) = vector;
}

/* The warp holds DOWN rows of chunks, 64 rows apart. The last chunk of each may be narrower. */
template <int DOWN, int N> struct epilogue {
    static constexpr int ACROSS = (N + CHUNK_COLS - 1) / CHUNK_COLS, CHUNKS = DOWN * ACROSS;
    static constexpr int EARLY = CHUNKS < WARP_BUFFERS ? CHUNKS : WARP_BUFFERS;
    static constexpr bool HOLDS = CHUNKS > EARLY;
    static_assert(CHUNKS <= 2 * WARP_BUFFERS, "the held chunks must fit the buffers at once");

    const hopper_args &args;
    uint8_t *buffers;
    bool holding = false;
    uint32_t row, row_end, col, batch;
    uint32_t pairs[DOWN * N / 4];

    __device__ epilogue(const hopper_args &given, uint8_t *own) : args(given), buffers(own)
    {
    }

    static __device__ constexpr int width(int chunk)
    {
        return chunk % ACROSS == ACROSS - 1 ? N - (ACROSS - 1) * CHUNK_COLS : CHUNK_COLS;
    }

    __device__ uint8_t *vector_at(int chunk, uint32_t line, uint32_t vector)
    {
        return buffers + chunk % WARP_BUFFERS * CHUNK_BYTES + line * ROW_BYTES +
               (vector ^ line % 8) * 16;
    }

    /* TMA clips at the end of the output, but not at the end of a tile, nor where one group's rows
     * give way to the next's. */
    __device__ void copy_by_hand(int chunk, uint3 at)
    {
        uint32_t line = threadIdx.x % WARP / 8, vector = threadIdx.x % 8,
                 own_col = at.x + vector * 8;
        bool inside = vector * 8 < width(chunk) && own_col < args.n;
        /* CUDA 13.0 compiles `at.y + line + down < row_end` with the row of the tile before. */
        int32_t rows_left = row_end - at.y - line;
        uint16_t *to = output_at(args, batch, at.y + line, own_col);
#pragma unroll
        for (int down = 0; down < CHUNK_ROWS; down += WARP / 8)
            if (inside && down < rows_left)
                *(uint4 *)(to + down * args.out.pitch) =
                    *(uint4 *)vector_at(chunk, line + down, vector);
    }

    template <int FIRST, int END> __device__ void send()
    {
        uint32_t lane = threadIdx.x % WARP;
        wait_until_stores_are_read();
        __syncwarp();
#pragma unroll
        for (int chunk = FIRST; chunk < END; chunk++)
#pragma unroll
            for (int i = 0; i < width(chunk) / 16; i++)
                store_matrices(
                    shared_address(vector_at(chunk, lane % 16, 2 * i + lane / 16)),
                    &pairs[chunk / ACROSS * N / 4 + chunk % ACROSS * CHUNK_PAIRS + 4 * i]);
        if (N >= CHUNK_COLS)
            publish_to_tma();
        __syncwarp();
#pragma unroll
        for (int chunk = FIRST; chunk < END; chunk++) {
            uint3 at = {col + chunk % ACROSS * CHUNK_COLS, row + chunk / ACROSS * 64, batch};
            if (width(chunk) < CHUNK_COLS || (args.group_starts && at.y + CHUNK_ROWS > row_end))
                copy_by_hand(chunk, at);
            else if (lane == 0)
                tma_store(&args.out_map, at, shared_address(vector_at(chunk, 0, 0)));
        }
        if (N >= CHUNK_COLS)
            commit_stores();
        __syncwarp();
    }

    __device__ void send_transposed(const work_tile &p, uint32_t offset)
    {
#pragma unroll
        for (int first = 0; first < N / BLOCK; first += BLOCKS_AT_ONCE) {
            int count = min(N / BLOCK - first, BLOCKS_AT_ONCE);
#pragma unroll
            for (int i = 0; i < count; i++)
                buffer_block(buffers + i * BLOCK_BYTES, &pairs[4 * (first + i)]);
            __syncwarp();
#pragma unroll
            for (int i = 0; i < count; i++)
                write_block(args, buffers + i * BLOCK_BYTES, p, (first + i) * BLOCK, offset);
            __syncwarp();
        }
    }

    template <bool BF16> __device__ void round_off(const float *sums)
    {
#pragma unroll
        for (int i = 0; i < DOWN * N / 4; i++)
            pairs[i] = pack<BF16>(sums[2 * i], sums[2 * i + 1]);
    }

    /* Requires that nothing is held. `offset` is the warp's first row of the tile as wgmma sees it.
     */
    __device__ void take(const work_tile &p, uint32_t offset, const float *sums)
    {
        row = p.row + offset;
        row_end = p.row_end;
        col = p.col;
        batch = p.a_batch;
        if (args.out_dtype == TS_BF16)
            round_off<true>(sums);
        else
            round_off<false>(sums);
        if (TS_HOPPER_SWAPS(N) && args.swapped) {
            send_transposed(p, offset);
        } else {
            send<0, EARLY>();
            holding = HOLDS;
        }
    }

    __device__ void send_held()
    {
        if (HOLDS && holding)
            send<EARLY, CHUNKS>();
        holding = false;
    }
};

#endif
