/* The C functions on an mbarrier. */
#define AT(barrier) "r"((unsigned)__cvta_generic_to_shared(barrier))

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#if __CUDA_ARCH__ >= 800
__device__ void __mbarrier_init(__mbarrier_t *at, unsigned count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::AT(at), "r"(count));
}

__device__ void __mbarrier_inval(__mbarrier_t *at) { asm volatile("mbarrier.inval.shared.b64 [%0];" ::AT(at)); }

#define ARRIVE(name, instruction)                                                                  \
    __device__ __mbarrier_token_t name(__mbarrier_t *at) {                                         \
        __mbarrier_token_t token;                                                                  \
        asm volatile(instruction ".shared.b64 %0, [%1];" : "=l"(token) : AT(at));                  \
        return token;                                                                              \
    }

ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")

/* A time limit changes nothing. */
#define TEST(name, modifier, Phase, operand)                                                       \
    __device__ bool name(__mbarrier_t *at, Phase phase, unsigned limit = 0) {                      \
        unsigned is_over;                                                                          \
        asm volatile("{ .reg .pred p; mbarrier.test_wait" modifier ".shared.b64 p, [%1], %2;"      \
                     "selp.b32 %0, 1, 0, p; }" : "=r"(is_over) : AT(at), operand);                 \
        return is_over;                                                                            \
    }

TEST(__mbarrier_test_wait, "", __mbarrier_token_t, "l"(phase))
TEST(__mbarrier_try_wait, "", __mbarrier_token_t, "l"(phase))
TEST(__mbarrier_test_wait_parity, ".parity", bool, "r"((unsigned)phase))
TEST(__mbarrier_try_wait_parity, ".parity", bool, "r"((unsigned)phase))

__device__ unsigned __mbarrier_token_pending_count(__mbarrier_token_t token) {
    unsigned count;
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(count) : "l"(token));
    return count;
}

__device__ void __pipeline_arrive_on(__mbarrier_t *at) {
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::AT(at));
}
#endif
