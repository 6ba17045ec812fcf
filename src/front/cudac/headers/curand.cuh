/* cuRAND's default generator, which is Marsaglia's xorwow. Its seeding is a hash, so the numbers are
 * not cuRAND's own, and the jump to a subsequence is not modelled. */
struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};
typedef curandStateXORWOW curandStateXORWOW_t;
typedef curandStateXORWOW curandState_t;
typedef curandStateXORWOW curandState;

__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, curandState *state) {
    const unsigned long long odd = 0x9e3779b97f4a7c15;
    unsigned long long hash = (seed * odd + subsequence) * odd + offset;
    $skip_ahead();
#pragma unroll
    for (int i = 0; i < 5; i++) {
        hash = (hash ^ hash >> 32) * odd + 1;
        state->v[i] = hash >> 32;
    }
    state->d = hash;
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra = 0;
    state->boxmuller_extra_double = 0;
}

__device__ unsigned curand(curandState *state) {
    unsigned t = state->v[0] ^ state->v[0] >> 2, last = state->v[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        state->v[i] = state->v[i + 1];
    last = last ^ last << 4 ^ t ^ t << 1;
    state->v[4] = last;
    return last + (state->d += 362437);
}

__device__ float curand_uniform(curandState *state) { return curand(state) * 0x1p-32f + 0x1p-33f; }

__device__ double curand_uniform_double(curandState *state) {
    unsigned long long low = curand(state), high = curand(state);
    return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

/* By Box and Muller's transform, which makes two at once. */
__device__ float2 curand_normal2(curandState *state) {
    float radius = sqrtf(-2 * logf(curand_uniform(state)));
    float angle = curand_uniform(state) * float(2 * M_PI);
    return make_float2(radius * __sinf(angle), radius * __cosf(angle));
}

__device__ float curand_normal(curandState *state) {
    if (state->boxmuller_flag == 1) {
        state->boxmuller_flag = 0;
        return state->boxmuller_extra;
    }
    float2 pair = curand_normal2(state);
    state->boxmuller_extra = pair.y;
    state->boxmuller_flag = 1;
    return pair.x;
}
