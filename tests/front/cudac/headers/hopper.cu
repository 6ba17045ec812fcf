// Kernels with bulk copies, barriers, clusters and textures, as the toolkit's headers offer them.
// Each has blocks of 256 threads, and reads and writes 1024 floats for each block unless it says.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
namespace cde = cuda::device::experimental;
namespace ptx = cuda::ptx;
using barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void write_doubled(const float *tile, float *out) {
    for (int k = 0; k < 4; k++)
        out[blockIdx.x * 1024 + k * 256 + threadIdx.x] = 2 * tile[k * 256 + threadIdx.x];
}

template <size_t Alignment> __device__ void copy_with_barrier(const float *in, float *out) {
    __shared__ alignas(128) float tile[1024];
    __shared__ barrier filled;
    auto block = cg::this_thread_block();
    if (block.thread_rank() == 0)
        init(&filled, block.size());
    block.sync();
    cuda::memcpy_async(block, tile, in + blockIdx.x * 1024, cuda::aligned_size_t<Alignment>(4096), filled);
    filled.arrive_and_wait();
    write_doubled(tile, out);
}

__global__ void in_bulk(const float *in, float *out) { copy_with_barrier<16>(in, out); }
__global__ void in_pieces(const float *in, float *out) { copy_with_barrier<4>(in, out); }

__global__ void staged(const float *in, float *out) {
    __shared__ float tiles[2][256];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto stages = cuda::make_pipeline(block, &state);
    for (int k = 0, fetched = 0; k < 4; k++) {
        for (; fetched < 4 && fetched < k + 2; fetched++) {
            stages.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], in + blockIdx.x * 1024 + fetched * 256, 1024, stages);
            stages.producer_commit();
        }
        stages.consumer_wait();
        out[blockIdx.x * 1024 + k * 256 + threadIdx.x] = tiles[k % 2][255 - threadIdx.x];
        stages.consumer_release();
    }
}

__global__ void primitives(const float *in, float *out) {
    __shared__ alignas(16) float tile[1024];
    __shared__ __mbarrier_t filled;
    if (threadIdx.x == 0)
        __mbarrier_init(&filled, blockDim.x);
    __syncthreads();
    __pipeline_memcpy_async(tile + 4 * threadIdx.x, in + blockIdx.x * 1024 + 4 * threadIdx.x, 16);
    __pipeline_arrive_on(&filled);
    __mbarrier_token_t token = __mbarrier_arrive(&filled);
    while (!__mbarrier_test_wait(&filled, token)) {}
    write_doubled(tile, out);
}

__global__ void added_in_bulk(const float *in, float *out) {
    __shared__ alignas(128) float tile[1024];
    __shared__ uint64_t filled;
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&filled, 1);
        ptx::fence_proxy_async(ptx::space_shared);
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &filled, 4096);
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + blockIdx.x * 1024, 4096, &filled);
    }
    __syncthreads();
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cta, &filled, 0)) {}
    tile[threadIdx.x] += 1;
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    if (threadIdx.x == 0) {
        ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, out + blockIdx.x * 1024,
                                  tile, 4096);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
}

// Boxes of 32 x 32 floats, eight to a row of the tensors.
__global__ void boxes(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out) {
    __shared__ alignas(128) float tile[1024];
    __shared__ barrier filled;
    int x = blockIdx.x % 8 * 32, y = blockIdx.x / 8 * 32;
    if (threadIdx.x == 0) {
        init(&filled, blockDim.x);
        cde::fence_proxy_async_shared_cta();
    }
    __syncthreads();
    barrier::arrival_token token;
    if (threadIdx.x == 0) {
        cde::cp_async_bulk_tensor_2d_global_to_shared(tile, &in, x, y, filled);
        token = cuda::device::barrier_arrive_tx(filled, 1, sizeof tile);
    } else {
        token = filled.arrive();
    }
    filled.wait(std::move(token));
    tile[threadIdx.x] += 1;
    cde::fence_proxy_async_shared_cta();
    __syncthreads();
    if (threadIdx.x == 0) {
        cde::cp_async_bulk_tensor_2d_shared_to_global(&out, x, y, tile);
        cde::cp_async_bulk_commit_group();
        cde::cp_async_bulk_wait_group_read<0>();
        (&filled)->~barrier();
    }
}

__global__ void __cluster_dims__(4) rotated(const float *in, float *out) {
    __shared__ float tile[1024];
    cg::cluster_group cluster = cg::this_cluster();
    for (int k = 0; k < 4; k++)
        tile[k * 256 + threadIdx.x] = in[blockIdx.x * 1024 + k * 256 + threadIdx.x];
    cluster.sync();
    write_doubled(cluster.map_shared_rank(tile, (cluster.block_rank() + 1) % cluster.num_blocks()), out);
    cluster.sync();
}

// Each thread sends four floats to the other block of its pair.
__global__ void __cluster_dims__(2, 1, 1) sent(const float *in, float *out) {
    __shared__ alignas(16) float tile[1024];
    __shared__ uint64_t filled;
    cg::cluster_group cluster = cg::this_cluster();
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&filled, 1);
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &filled, 4096);
    }
    cluster.sync();
    int other = cluster.block_rank() ^ 1;
    for (int k = 0; k < 4; k++)
        ptx::st_async(cluster.map_shared_rank(tile + k * 256 + threadIdx.x, other),
                      in[blockIdx.x * 1024 + k * 256 + threadIdx.x], cluster.map_shared_rank(&filled, other));
    while (!ptx::mbarrier_try_wait_parity(&filled, 0)) {}
    write_doubled(tile, out);
}

__global__ void in_steps(const float *in, float *out) {
    cg::grid_group grid = cg::this_grid();
    for (int k = 0; k < 4; k++) {
        out[k * grid.size() + grid.thread_rank()] = in[k * grid.size() + grid.thread_rank()];
        grid.sync();
    }
}

// Images of 256 floats to a row.
__global__ void sampled(cudaTextureObject_t in, cudaSurfaceObject_t out) {
    for (int k = 0; k < 4; k++) {
        int x = threadIdx.x, y = blockIdx.x * 4 + k;
        surf2Dwrite(2 * tex2D<float>(in, x, y), out, 4 * x, y);
    }
}
