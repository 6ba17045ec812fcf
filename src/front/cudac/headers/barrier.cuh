/* A block's cuda::barrier and cuda::pipeline. They rest on mbarrier, which the model names but does
 * not run, so the time is a floor. */
#if __CUDA_ARCH__ >= 800
#define AT(word) "r"((unsigned)__cvta_generic_to_shared(&(word)))

namespace cuda {

template <thread_scope Scope> struct barrier;

template <> struct barrier<thread_scope_block> {
    typedef unsigned long long arrival_token;
    unsigned long long word;

    __device__ arrival_token arrive() {
        arrival_token token;
        asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : AT(word));
        return token;
    }
    __device__ void wait(arrival_token token) const {
        asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%0], %1; }" ::AT(word), "l"(token));
    }
    __device__ void wait_parity(bool parity) const {
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%0], %1; }" ::AT(word),
                     "r"((unsigned)parity));
    }
    __device__ void arrive_and_wait() { wait(arrive()); }
    __device__ void arrive_and_drop() {
        asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" ::AT(word));
    }
    __device__ void await_copies() { asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::AT(word)); }
};

typedef barrier<thread_scope_block> __block_barrier;

__device__ void init(__block_barrier *at, long count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::AT(at->word), "r"((unsigned)count));
}

template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {
    __block_barrier barriers[2 * Stages]; /* of each stage: it is filled, and it is free */
    unsigned users;
};

/* A ring of stages. `head` and `tail` count the stages that were committed and released. */
template <> struct pipeline<thread_scope_block> {
    __block_barrier *barriers;
    unsigned stages, head, tail;

    __device__ void producer_acquire() { barriers[head % stages * 2 + 1].wait_parity(~(head / stages) & 1); }
    __device__ void producer_commit() {
        barriers[head % stages * 2].await_copies();
        barriers[head++ % stages * 2].arrive();
    }
    __device__ void consumer_wait() { barriers[tail % stages * 2].wait_parity(tail / stages & 1); }
    __device__ void consumer_release() { barriers[tail++ % stages * 2 + 1].arrive(); }
};

template <typename Group, unsigned char Stages>
__device__ pipeline<thread_scope_block>
make_pipeline(const Group &group, pipeline_shared_state<thread_scope_block, Stages> *state) {
    if (group.thread_rank() == 0) {
        for (int i = 0; i < 2 * Stages; i++)
            cuda::init(&state->barriers[i], group.size());
        state->users = group.size();
    }
    group.sync();
    return {state->barriers, Stages, 0, 0};
}

/* A thread's copy and a group's, with the alignment of a type or with a promised one. */
#define COPIES(Sync, then)                                                                         \
    template <typename T> __device__ void memcpy_async(T *to, const T *from, size_t size, Sync &sync) { \
        copy_pieces<alignof(T)>(to, from, size, 0, 1);                                             \
        then;                                                                                      \
    }                                                                                              \
    template <size_t Alignment>                                                                    \
    __device__ void memcpy_async(void *to, const void *from, aligned_size_t<Alignment> size, Sync &sync) { \
        copy_pieces<Alignment>(to, from, size.value, 0, 1);                                        \
        then;                                                                                      \
    }                                                                                              \
    template <typename Group, typename T>                                                          \
    __device__ void memcpy_async(const Group &group, T *to, const T *from, size_t size, Sync &sync) { \
        copy_pieces<alignof(T)>(to, from, size, group.thread_rank(), group.size());                \
        then;                                                                                      \
    }                                                                                              \
    template <typename Group, size_t Alignment>                                                    \
    __device__ void memcpy_async(const Group &group, void *to, const void *from,                   \
                                 aligned_size_t<Alignment> size, Sync &sync) {                     \
        copy_pieces<Alignment>(to, from, size.value, group.thread_rank(), group.size());           \
        then;                                                                                      \
    }

COPIES(__block_barrier, sync.await_copies())
COPIES(pipeline<thread_scope_block>, )

} // namespace cuda
#endif
