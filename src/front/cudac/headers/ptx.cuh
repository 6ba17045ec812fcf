/* cuda::ptx, for bulk copies, mbarriers, clusters and their fences. A tag's number is its place in
 * the list that spells it. */
#define SHARED(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))
#define SIGNALS ".mbarrier::complete_tx::bytes"
#define SEMANTICS "?acq_rel acquire relaxed release sc"(Semantics)
#define SCOPE "?cta cluster gpu sys"(Scope)
#define RANK "?1d 2d 3d 4d 5d"(Rank - 1)
#define OPERATION "?add min max and or xor inc dec"(Operation)

namespace cuda {
namespace ptx {

template <int> struct sem_t {};
template <int> struct scope_t {};
template <int> struct space_t {};
template <int> struct op_t {};
template <int> struct n32_t {};

#define TAG(family, name, number)                                                                  \
    typedef family##_t<number> family##_##name##_t;                                                \
    constexpr family##_t<number> family##_##name = {};

TAG(sem, acq_rel, 0) TAG(sem, acquire, 1) TAG(sem, relaxed, 2) TAG(sem, release, 3) TAG(sem, sc, 4)
TAG(scope, cta, 0) TAG(scope, cluster, 1) TAG(scope, gpu, 2) TAG(scope, sys, 3)
TAG(space, global, 0) TAG(space, cluster, 1) TAG(space, shared, 2)
TAG(op, add, 0) TAG(op, min, 1) TAG(op, max, 2) TAG(op, and_op, 3) TAG(op, or_op, 4)
TAG(op, xor_op, 5) TAG(op, inc, 6) TAG(op, dec, 7)

/* Barriers */

__device__ void mbarrier_init(uint64_t *at, unsigned count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::SHARED(at), "r"(count));
}

/* On the block's own barrier, which gives a state, and on one anywhere in the cluster. */
#define ARRIVE(name, instruction, parameter)                                                       \
    template <int Semantics, int Scope>                                                            \
    __device__ uint64_t name(sem_t<Semantics>, scope_t<Scope>, space_shared_t, uint64_t *at, parameter) { \
        uint64_t state;                                                                            \
        asm volatile(instruction ".%1.%2.shared.b64 %0, [%3], %4;"                                 \
                     : "=l"(state) : SEMANTICS, SCOPE, SHARED(at), "r"(count));                    \
        return state;                                                                              \
    }                                                                                              \
    template <int Semantics>                                                                       \
    __device__ void name(sem_t<Semantics>, scope_cluster_t, space_cluster_t, uint64_t *at, parameter) { \
        asm volatile(instruction ".%0.cluster.shared::cluster.b64 _, [%1], %2;"                    \
                     ::SEMANTICS, SHARED(at), "r"(count));                                         \
    }

ARRIVE(mbarrier_arrive, "mbarrier.arrive", unsigned count = 1)
ARRIVE(mbarrier_arrive_expect_tx, "mbarrier.arrive.expect_tx", unsigned count)

__device__ uint64_t mbarrier_arrive(uint64_t *at, unsigned count = 1) {
    return ptx::mbarrier_arrive(sem_release, scope_cta, space_shared, at, count);
}

__device__ uint64_t mbarrier_arrive_no_complete(uint64_t *at, unsigned count) {
    return ptx::mbarrier_arrive(at, count);
}

template <int Scope, int Space>
__device__ void mbarrier_expect_tx(sem_relaxed_t, scope_t<Scope>, space_t<Space>, uint64_t *at, unsigned bytes) {
    asm volatile("mbarrier.expect_tx.%0.b64 [%1], %2;"
                 ::"?- shared::cluster shared"(Space), SHARED(at), "r"(bytes));
}

/* Neither an ordering nor a time limit changes a test. */
#define TEST(name, modifier, Phase, letter)                                                        \
    __device__ bool name(uint64_t *at, Phase phase, unsigned limit = 0) {                          \
        unsigned is_over;                                                                          \
        asm volatile("{ .reg .pred p; mbarrier.test_wait" modifier ".shared.b64 p, [%1], %2;"      \
                     "selp.b32 %0, 1, 0, p; }" : "=r"(is_over) : SHARED(at), letter(phase));       \
        return is_over;                                                                            \
    }                                                                                              \
    template <int Semantics, int Scope>                                                            \
    __device__ bool name(sem_t<Semantics>, scope_t<Scope>, uint64_t *at, Phase phase, unsigned limit = 0) { \
        return ptx::name(at, phase);                                                               \
    }

TEST(mbarrier_test_wait, "", uint64_t, "l")
TEST(mbarrier_try_wait, "", uint64_t, "l")
TEST(mbarrier_test_wait_parity, ".parity", unsigned, "r")
TEST(mbarrier_try_wait_parity, ".parity", unsigned, "r")

__device__ void cp_async_mbarrier_arrive(uint64_t *at) {
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::SHARED(at));
}

__device__ void cp_async_mbarrier_arrive_noinc(uint64_t *at) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::SHARED(at));
}

/* Bulk copies */

template <int To>
__device__ void cp_async_bulk(space_t<To>, space_global_t, void *to, const void *from, unsigned bytes,
                              uint64_t *at) {
    asm volatile("cp.async.bulk.shared::cluster.global" SIGNALS " [%0], [%1], %2, [%3];"
                 ::SHARED(to), "l"(from), "r"(bytes), SHARED(at));
}

__device__ void cp_async_bulk(space_cluster_t, space_global_t, void *to, const void *from, unsigned bytes,
                              uint64_t *at, unsigned short blocks) {
    asm volatile("cp.async.bulk.shared::cluster.global" SIGNALS ".multicast::cluster [%0], [%1], %2, [%3], %4;"
                 ::SHARED(to), "l"(from), "r"(bytes), SHARED(at), "h"(blocks));
}

__device__ void cp_async_bulk(space_cluster_t, space_shared_t, void *to, const void *from, unsigned bytes,
                              uint64_t *at) {
    asm volatile("cp.async.bulk.shared::cluster.shared::cta" SIGNALS " [%0], [%1], %2, [%3];"
                 ::SHARED(to), SHARED(from), "r"(bytes), SHARED(at));
}

__device__ void cp_async_bulk(space_global_t, space_shared_t, void *to, const void *from, unsigned bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 ::"l"(to), SHARED(from), "r"(bytes));
}

template <int To, size_t Rank>
__device__ void cp_async_bulk_tensor(space_t<To>, space_global_t, void *to, const void *map,
                                     const int (&corner)[Rank], uint64_t *at) {
    asm volatile("cp.async.bulk.tensor.%0.shared::cluster.global" SIGNALS " [%1], [%2, %3], [%4];"
                 ::RANK, SHARED(to), "l"(map), "r"(corner), SHARED(at));
}

template <size_t Rank>
__device__ void cp_async_bulk_tensor(space_cluster_t, space_global_t, void *to, const void *map,
                                     const int (&corner)[Rank], uint64_t *at, unsigned short blocks) {
    asm volatile("cp.async.bulk.tensor.%0.shared::cluster.global" SIGNALS ".multicast::cluster"
                 " [%1], [%2, %3], [%4], %5;"
                 ::RANK, SHARED(to), "l"(map), "r"(corner), SHARED(at), "h"(blocks));
}

template <size_t Rank>
__device__ void cp_async_bulk_tensor(space_global_t, space_shared_t, const void *map,
                                     const int (&corner)[Rank], const void *from) {
    asm volatile("cp.async.bulk.tensor.%0.global.shared::cta.bulk_group [%1, %2], [%3];"
                 ::RANK, "l"(map), "r"(corner), SHARED(from));
}

template <int Operation, size_t Rank>
__device__ void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, op_t<Operation>, const void *map,
                                            const int (&corner)[Rank], const void *from) {
    asm volatile("cp.reduce.async.bulk.tensor.%0.global.shared::cta.%1.bulk_group [%2, %3], [%4];"
                 ::RANK, OPERATION, "l"(map), "r"(corner), SHARED(from));
}

#define REDUCE(T, type)                                                                            \
    template <int Operation>                                                                       \
    __device__ void cp_reduce_async_bulk(space_global_t, space_shared_t, op_t<Operation>, T *to,   \
                                         const T *from, unsigned bytes) {                          \
        asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.%0." type " [%1], [%2], %3;" \
                     ::OPERATION, "l"(to), SHARED(from), "r"(bytes));                              \
    }                                                                                              \
    template <int Operation>                                                                       \
    __device__ void cp_reduce_async_bulk(space_cluster_t, space_shared_t, op_t<Operation>, T *to,  \
                                         const T *from, unsigned bytes, uint64_t *at) {            \
        asm volatile("cp.reduce.async.bulk.shared::cluster.shared::cta" SIGNALS ".%0." type        \
                     " [%1], [%2], %3, [%4];"                                                      \
                     ::OPERATION, SHARED(to), SHARED(from), "r"(bytes), SHARED(at));               \
    }

REDUCE(int, "s32") REDUCE(unsigned, "u32") REDUCE(int64_t, "s64") REDUCE(uint64_t, "u64")
REDUCE(__half, "f16") REDUCE(__nv_bfloat16, "bf16") REDUCE(float, "f32") REDUCE(double, "f64")

__device__ void cp_async_bulk_commit_group() { asm volatile("cp.async.bulk.commit_group;"); }

template <int Pending> __device__ void cp_async_bulk_wait_group(n32_t<Pending>) {
    asm volatile("cp.async.bulk.wait_group %0;" ::"n"(Pending));
}

template <int Pending> __device__ void cp_async_bulk_wait_group_read(n32_t<Pending>) {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending));
}

/* Tensor maps. A value in a type of its own is known at compile time. */

#define SPACE "?global - shared::cta"(Space)

template <int Space, typename T> __device__ void tensormap_replace_global_address(space_t<Space>, void *map, T value) {
    asm volatile("tensormap.replace.tile.global_address.%0.b1024.b64 [%1], %2;" ::SPACE, "l"(map), "l"(value));
}

template <int Space> __device__ void tensormap_replace_rank(space_t<Space>, void *map, unsigned value) {
    asm volatile("tensormap.replace.tile.rank.%0.b1024.b32 [%1], %2;" ::SPACE, "l"(map), "r"(value));
}

#define OF_DIMENSION(name, field, T, letter)                                                       \
    template <int Space, int Dimension>                                                            \
    __device__ void tensormap_replace_##name(space_t<Space>, void *map, n32_t<Dimension>, T value) { \
        asm volatile("tensormap.replace.tile." field ".%0.b1024 [%1], %2, %3;"                     \
                     ::SPACE, "l"(map), "n"(Dimension), letter(value));                            \
    }

OF_DIMENSION(box_dim, "box_dim.b32", unsigned, "r")
OF_DIMENSION(global_dim, "global_dim.b32", unsigned, "r")
OF_DIMENSION(global_stride, "global_stride.b64", uint64_t, "l")
OF_DIMENSION(element_stride, "element_stride.b32", unsigned, "r")
OF_DIMENSION(element_size, "element_stride.b32", unsigned, "r")

#define CHOICE(field)                                                                              \
    template <int Space, int Value>                                                                \
    __device__ void tensormap_replace_##field(space_t<Space>, void *map, n32_t<Value>) {           \
        asm volatile("tensormap.replace.tile." #field ".%0.b1024.b32 [%1], %2;" ::SPACE, "l"(map), "n"(Value)); \
    }

CHOICE(elemtype) CHOICE(interleave_layout) CHOICE(swizzle_mode) CHOICE(fill_mode)

template <int Scope, int Bytes>
__device__ void tensormap_cp_fenceproxy(sem_release_t, scope_t<Scope>, void *to, const void *from, n32_t<Bytes>) {
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.%0.sync.aligned"
                 " [%1], [%2], %3;" ::SCOPE, "l"(to), SHARED(from), "n"(Bytes));
}

/* Fences */

template <int Semantics, int Scope> __device__ void fence(sem_t<Semantics>, scope_t<Scope>) {
    asm volatile("fence.%0.%1;" ::SEMANTICS, SCOPE);
}

__device__ void fence_mbarrier_init(sem_release_t, scope_cluster_t) {
    asm volatile("fence.mbarrier_init.release.cluster;");
}

__device__ void fence_proxy_async() { asm volatile("fence.proxy.async;"); }

template <int Space> __device__ void fence_proxy_async(space_t<Space>) {
    asm volatile("fence.proxy.async.%0;" ::"?global shared::cluster shared::cta"(Space));
}

template <int Scope> __device__ void fence_proxy_tensormap_generic(sem_release_t, scope_t<Scope>) {
    asm volatile("fence.proxy.tensormap::generic.release.%0;" ::SCOPE);
}

template <int Scope, int Bytes>
__device__ void fence_proxy_tensormap_generic(sem_acquire_t, scope_t<Scope>, const void *map, n32_t<Bytes>) {
    asm volatile("fence.proxy.tensormap::generic.acquire.%0 [%1], %2;" ::SCOPE, "l"(map), "n"(Bytes));
}

/* Clusters */

__device__ void barrier_cluster_arrive() { asm volatile("barrier.cluster.arrive;"); }
__device__ void barrier_cluster_wait() { asm volatile("barrier.cluster.wait;"); }
__device__ void barrier_cluster_wait(sem_acquire_t) { ptx::barrier_cluster_wait(); }

template <int Semantics> __device__ void barrier_cluster_arrive(sem_t<Semantics>) {
    asm volatile("barrier.cluster.arrive.%0;" ::SEMANTICS);
}

template <typename T, size_t Count> __device__ void st_async(T *to, const T (&values)[Count], uint64_t *at) {
    asm volatile("st.async.weak.shared::cluster" SIGNALS ".%0 [%1], %2, [%3];"
                 ::"?b32 v2.b32 - v4.b32"(sizeof(values) / 4 - 1), SHARED(to),
                 "r"(*(const unsigned (*)[sizeof(values) / 4])values), SHARED(at));
}

template <typename T> __device__ void st_async(T *to, const T &value, uint64_t *at) {
    const T values[] = {value};
    ptx::st_async(to, values, at);
}

} // namespace ptx
} // namespace cuda
