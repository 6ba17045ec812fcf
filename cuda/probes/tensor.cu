// mma.sync m16n8k16 on random FP16 operands with FP32 sums, `rounds` times GM_MMA_STEPS of them.
#include "cuda/probes/common.cuh"

// Two halves in [0.5, 1).
HELPER uint32_t random_pair(uint32_t seed) {
    return (scramble(seed, ~0U) & 0x03FF03FFU) | 0x38003800U;
}

HELPER void multiply_add(float (&d)[4], const uint32_t (&operand)[6]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(operand[0]), "r"(operand[1]), "r"(operand[2]), "r"(operand[3]),
                   "r"(operand[4]), "r"(operand[5]));
}

template <int CHAINS> HELPER void run_products(Arguments a) {
    uint32_t operands[CHAINS][6];
    float sums[CHAINS][4] = {};
    for (int c = 0; c < CHAINS; c++)
        for (int k = 0; k < 6; k++)
            operands[c][k] = random_pair((thread_rank() * CHAINS + c) * 6 + k);
    Stopwatch watch;
#pragma unroll 1
    for (uint32_t round = 0; round < a.settings.rounds; round++) {
#pragma unroll
        for (int k = 0; k < GM_MMA_STEPS; k++)
            multiply_add(sums[k % CHAINS], operands[k % CHAINS]);
    }
    watch.stop(a);
    // The unit truncates, so a long sum falls a little short.
    bool right = true;
    for (int c = 0; c < CHAINS; c++) {
        float once[4] = {}, times = a.settings.rounds * (GM_MMA_STEPS / CHAINS);
        multiply_add(once, operands[c]);
        for (int k = 0; k < 4; k++)
            right &= once[k] >= 4 && once[k] < 16 && fabsf(sums[c][k] / times - once[k]) < 0.5F;
    }
    finish(a, right);
}

PROBE(mma_rate) {
    run_products<4>(a);
}

PROBE(mma_latency) {
    run_products<1>(a);
}
