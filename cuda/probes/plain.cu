// Ordinary kernels, whose PTX the model reads to predict their time. `in` holds 0, 1, 2 and so on,
// and each kernel must leave the same in `out`. `one` is 1, which the compiler must not know.
#define KERNEL extern "C" __global__ void
#define RANK (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL copy(const unsigned *in, unsigned *out) {
    out[RANK] = in[RANK];
}

// One load in flight per thread, so only more warps hide its latency.
KERNEL copy_in_turn(const unsigned *in, unsigned *out, unsigned count) {
#pragma unroll 1
    for (unsigned i = RANK; i < count; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

KERNEL read_strided(const unsigned *in, unsigned *out, unsigned shift) {
    out[RANK] = in[RANK << shift] >> shift;
}

// Reads `passes` times from a window of `mask` + 1 vectors, at another place each time.
KERNEL reread(const uint4 *in, unsigned *out, unsigned mask, unsigned passes) {
    unsigned step = gridDim.x * blockDim.x + 1024, excess = 0;
#pragma unroll 4
    for (unsigned pass = 0; pass < passes; pass++) {
        unsigned i = (RANK + pass * step) & mask;
        uint4 v = in[i];
        excess |= v.x + v.w - v.y - v.z;
    }
    out[RANK] = RANK + excess;
}

// Four chains of `rounds` times 8 FMAs. The sums are exact.
template <int ADDEND> __device__ unsigned count_up(unsigned start, unsigned rounds, float one) {
    float x[4] = {float(start % 2), 1, 2, 3};
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < 32; k++)
            x[k % 4] = fmaf(x[k % 4], one, ADDEND);
    return start + unsigned(x[0] + x[1] + x[2] + x[3]) - start % 2 - 6 - ADDEND * 32 * rounds;
}

// Threads pick a side in groups of 2 to the `shift`: 0 splits every warp, and 5 none.
KERNEL two_sides(const unsigned *in, unsigned *out, unsigned shift, unsigned rounds, float one) {
    if (threadIdx.x >> shift & 1)
        out[RANK] = count_up<1>(in[RANK], rounds, one);
    else
        out[RANK] = count_up<2>(in[RANK], rounds, one);
}
