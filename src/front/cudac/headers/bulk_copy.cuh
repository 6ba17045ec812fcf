/* cuda::device::experimental: bulk copies that signal a cuda::barrier, in terms of cuda::ptx. */
#if __CUDA_ARCH__ >= 900
#define LIST(...) __VA_ARGS__

namespace cuda {
namespace device {
namespace experimental {

__device__ void cp_async_bulk_global_to_shared(void *to, const void *from, unsigned bytes, __block_barrier &at) {
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, &at.word);
}

__device__ void cp_async_bulk_shared_to_global(void *to, const void *from, unsigned bytes) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, to, from, bytes);
}

#define TENSOR(rank, parameters, arguments)                                                        \
    __device__ void cp_async_bulk_tensor_##rank##d_global_to_shared(                               \
        void *to, const CUtensorMap *map, LIST parameters, __block_barrier &at) {                  \
        const int corner[] = {LIST arguments};                                                     \
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, to, map, corner, &at.word); \
    }                                                                                              \
    __device__ void cp_async_bulk_tensor_##rank##d_shared_to_global(                               \
        const CUtensorMap *map, LIST parameters, const void *from) {                               \
        const int corner[] = {LIST arguments};                                                     \
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, map, corner, from);        \
    }

TENSOR(1, (int x), (x))
TENSOR(2, (int x, int y), (x, y))
TENSOR(3, (int x, int y, int z), (x, y, z))
TENSOR(4, (int x, int y, int z, int u), (x, y, z, u))
TENSOR(5, (int x, int y, int z, int u, int v), (x, y, z, u, v))

__device__ void fence_proxy_async_shared_cta() { ptx::fence_proxy_async(ptx::space_shared); }
__device__ void cp_async_bulk_commit_group() { ptx::cp_async_bulk_commit_group(); }
template <int Pending> __device__ void cp_async_bulk_wait_group_read() {
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<Pending>());
}

} // namespace experimental
} // namespace device
} // namespace cuda
#endif
