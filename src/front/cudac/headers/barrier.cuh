/* A block's cuda::barrier and cuda::pipeline, which rest on mbarrier, and the copies that signal
 * them. */
#if __CUDA_ARCH__ >= 800
#define SHARED(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))
#define AT(word) SHARED(&(word))

namespace cuda {

template <thread_scope Scope> struct barrier;

template <> struct barrier<thread_scope_block> {
    typedef unsigned long long arrival_token;
    uint64_t word;

    __device__ arrival_token arrive(long count = 1) {
        arrival_token token;
        asm volatile("mbarrier.arrive.shared.b64 %0, [%1], %2;" : "=l"(token) : AT(word), "r"((unsigned)count));
        return token;
    }
    __device__ void wait(arrival_token token) const {
        asm volatile("{ .reg .pred p; again: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra again; }"
                     ::AT(word), "l"(token));
    }
    __device__ void wait_parity(bool parity) const {
        asm volatile("{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
                     ::AT(word), "r"((unsigned)parity));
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

namespace device {

__device__ uint64_t *barrier_native_handle(__block_barrier &at) { return &at.word; }

#if __CUDA_ARCH__ >= 900
__device__ void barrier_expect_tx(__block_barrier &at, long bytes) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::AT(at.word), "r"((unsigned)bytes));
}

__device__ __block_barrier::arrival_token barrier_arrive_tx(__block_barrier &at, long count, long bytes) {
    if (count != 1) {
        barrier_expect_tx(at, bytes);
        return at.arrive(count);
    }
    __block_barrier::arrival_token token;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], %2;"
                 : "=l"(token) : AT(at.word), "r"((unsigned)bytes));
    return token;
}

__device__ void __load_in_bulk(void *to, const void *from, unsigned bytes, __block_barrier &at) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::SHARED(to), "l"(from), "r"(bytes), AT(at.word));
}

template <typename T, size_t Alignment>
__device__ void memcpy_async_tx(T *to, const T *from, aligned_size_t<Alignment> size, __block_barrier &at) {
    __load_in_bulk(to, from, size.value, at);
}
#endif

} // namespace device

/* From sm_90, what is aligned to 16 bytes is one bulk copy by the group's first thread. */
template <size_t Alignment>
__device__ void __copy_for(__block_barrier &at, void *to, const void *from, size_t size, size_t rank,
                           size_t threads) {
#if __CUDA_ARCH__ >= 900
    if constexpr (Alignment >= 16) {
        if (__isShared(to) && __isGlobal(from)) {
            if (rank == 0) {
                device::__load_in_bulk(to, from, size, at);
                device::barrier_expect_tx(at, size);
            }
            return;
        }
    }
#endif
    copy_pieces<Alignment>(to, from, size, rank, threads);
    at.await_copies();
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

enum class pipeline_role { producer, consumer };

/* A stage is filled once its producers have arrived, and free once its consumers have. */
template <typename Group, unsigned char Stages>
__device__ pipeline<thread_scope_block>
__start_pipeline(const Group &group, pipeline_shared_state<thread_scope_block, Stages> *state,
                 unsigned producers, unsigned consumers) {
    if (group.thread_rank() == 0) {
        for (int i = 0; i < Stages; i++) {
            cuda::init(&state->barriers[2 * i], producers);
            cuda::init(&state->barriers[2 * i + 1], consumers);
        }
        state->users = group.size();
    }
    group.sync();
    return {state->barriers, Stages, 0, 0};
}

template <typename Group, unsigned char Stages>
__device__ pipeline<thread_scope_block>
make_pipeline(const Group &group, pipeline_shared_state<thread_scope_block, Stages> *state) {
    return cuda::__start_pipeline(group, state, group.size(), group.size());
}

template <typename Group, unsigned char Stages>
__device__ pipeline<thread_scope_block>
make_pipeline(const Group &group, pipeline_shared_state<thread_scope_block, Stages> *state,
              size_t producers) {
    return cuda::__start_pipeline(group, state, producers, group.size() - producers);
}

template <typename Group, unsigned char Stages>
__device__ pipeline<thread_scope_block>
make_pipeline(const Group &group, pipeline_shared_state<thread_scope_block, Stages> *state,
              pipeline_role role) {
    unsigned producers = __syncthreads_count(role == pipeline_role::producer);
    return cuda::__start_pipeline(group, state, producers, group.size() - producers);
}

template <size_t Alignment>
__device__ void __copy_for(pipeline<thread_scope_block> &, void *to, const void *from, size_t size,
                           size_t rank, size_t threads) {
    copy_pieces<Alignment>(to, from, size, rank, threads);
}

/* A thread's copy and a group's, with the alignment of a type or with a promised one. */
#define COPIES(Sync)                                                                               \
    template <typename T> __device__ void memcpy_async(T *to, const T *from, size_t size, Sync &sync) { \
        cuda::__copy_for<alignof(T)>(sync, to, from, size, 0, 1);                                  \
    }                                                                                              \
    template <size_t Alignment>                                                                    \
    __device__ void memcpy_async(void *to, const void *from, aligned_size_t<Alignment> size, Sync &sync) { \
        cuda::__copy_for<Alignment>(sync, to, from, size.value, 0, 1);                             \
    }                                                                                              \
    template <typename Group, typename T>                                                          \
    __device__ void memcpy_async(const Group &group, T *to, const T *from, size_t size, Sync &sync) { \
        cuda::__copy_for<alignof(T)>(sync, to, from, size, group.thread_rank(), group.size());     \
    }                                                                                              \
    template <typename Group, size_t Alignment>                                                    \
    __device__ void memcpy_async(const Group &group, void *to, const void *from,                   \
                                 aligned_size_t<Alignment> size, Sync &sync) {                     \
        cuda::__copy_for<Alignment>(sync, to, from, size.value, group.thread_rank(), group.size()); \
    }

COPIES(__block_barrier)
COPIES(pipeline<thread_scope_block>)

} // namespace cuda
#endif
