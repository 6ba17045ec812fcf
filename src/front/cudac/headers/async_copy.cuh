/* Asynchronous copies to shared memory: the primitives, one thread's cuda::pipeline, and a group's
 * memcpy_async. They copy in pieces as large as the promised alignment, and with plain loads and
 * stores where cp.async cannot be used. */
#define COPY(level, bytes)                                                                         \
    asm volatile("cp.async." level ".shared.global [%0], [%1], " #bytes ", %2;" ::"r"(             \
                     (unsigned)__cvta_generic_to_shared(to)),                                      \
                 "l"(from), "r"((unsigned)(size - zeros)))

__device__ void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
#if __CUDA_ARCH__ >= 800
    if (size == 16)
        COPY("cg", 16);
    else if (size == 8)
        COPY("ca", 8);
    else
        COPY("ca", 4);
#else
    if (size == 16 && !zeros)
        *(int4 *)to = *(const int4 *)from;
    else if (size == 8 && !zeros)
        *(int2 *)to = *(const int2 *)from;
    else if (!zeros)
        *(int *)to = *(const int *)from;
    else
        for (size_t i = 0; i < size; i++)
            ((char *)to)[i] = i < size - zeros ? ((const char *)from)[i] : 0;
#endif
}

__device__ void __pipeline_commit() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
#endif
}

#define WAIT(count)                                                                                \
    case count: asm volatile("cp.async.wait_group " #count ";"); break;

__device__ void __pipeline_wait_prior(size_t pending) {
#if __CUDA_ARCH__ >= 800
    switch (pending < 8 ? pending : 8) {
        WAIT(0) WAIT(1) WAIT(2) WAIT(3) WAIT(4) WAIT(5) WAIT(6) WAIT(7) WAIT(8)
    }
#endif
}

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };

template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;
    __device__ aligned_size_t(size_t size) : value(size) {}
    __device__ operator size_t() const { return value; }
};

/* The pieces numbered `first`, `first + step` and so on. */
template <size_t Alignment>
__device__ void copy_pieces(void *to, const void *from, size_t size, size_t first, size_t step) {
    constexpr size_t piece = Alignment < 16 ? Alignment : 16;
    for (size_t i = first; i < size / piece; i += step) {
        if constexpr (piece == 1)
            ((char *)to)[i] = ((const char *)from)[i];
        else if constexpr (piece == 2)
            ((short *)to)[i] = ((const short *)from)[i];
        else if (__isShared(to) && __isGlobal(from))
            __pipeline_memcpy_async((char *)to + i * piece, (const char *)from + i * piece, piece);
        else
            for (size_t word = i * piece / 4; word < (i + 1) * piece / 4; word++)
                ((int *)to)[word] = ((const int *)from)[word];
    }
}

template <thread_scope Scope> struct pipeline;

template <> struct pipeline<thread_scope_thread> {
    unsigned char committed, consumed;
    __device__ void producer_acquire() {}
    __device__ void producer_commit() {
        __pipeline_commit();
        committed++;
    }
    __device__ void consumer_wait() {
        if (committed != consumed)
            __pipeline_wait_prior((unsigned char)(committed - ++consumed));
    }
    __device__ void consumer_release() {}
};

__device__ pipeline<thread_scope_thread> make_pipeline() { return {0, 0}; }

template <unsigned Pending>
__device__ void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &stages) {
    __pipeline_wait_prior(Pending);
    stages.consumed = stages.committed - Pending;
}

template <typename T>
__device__ void memcpy_async(T *to, const T *from, size_t size, pipeline<thread_scope_thread> &) {
    copy_pieces<alignof(T)>(to, from, size, 0, 1);
}

template <size_t Alignment>
__device__ void memcpy_async(void *to, const void *from, aligned_size_t<Alignment> size,
                             pipeline<thread_scope_thread> &) {
    copy_pieces<Alignment>(to, from, size.value, 0, 1);
}

} // namespace cuda

namespace cooperative_groups {

template <typename Group, typename T>
__device__ void memcpy_async(const Group &group, T *to, const T *from, size_t size) {
    cuda::copy_pieces<alignof(T)>(to, from, size, group.thread_rank(), group.size());
    __pipeline_commit();
}

template <typename Group, size_t Alignment>
__device__ void memcpy_async(const Group &group, void *to, const void *from,
                             cuda::aligned_size_t<Alignment> size) {
    cuda::copy_pieces<Alignment>(to, from, size.value, group.thread_rank(), group.size());
    __pipeline_commit();
}

template <typename Group, typename T>
__device__ void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    cooperative_groups::memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <unsigned Pending, typename Group> __device__ void wait_prior(const Group &group) {
    __pipeline_wait_prior(Pending);
    group.sync();
}

template <typename Group> __device__ void wait(const Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups
