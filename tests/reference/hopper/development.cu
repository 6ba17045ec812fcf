// Rings of bulk copies, exchanges through distributed shared memory, texture stencils and grid.sync().
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/ptx>
namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
extern __shared__ __align__(1024) float staged[];

// out = a * x + y. One thread refills the ring; results leave by bulk stores.
extern "C" __global__ void ring_axpy(const float *x, const float *y, float *out, float a, int tile, int depth, int tiles) {
    __shared__ uint64_t full[8];
    float *result = staged + 2 * depth * tile;
    auto fetch = [&](int t, int s) {
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], 8 * tile);
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, staged + 2 * s * tile, x + (size_t)t * tile, 4 * tile, &full[s]);
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, staged + (2 * s + 1) * tile, y + (size_t)t * tile, 4 * tile, &full[s]);
    };
    if (threadIdx.x == 0) {
        for (int s = 0; s < depth; s++) ptx::mbarrier_init(&full[s], 1);
        ptx::fence_proxy_async(ptx::space_shared);
        for (int s = 0; s < depth && blockIdx.x + s * gridDim.x < tiles; s++) fetch(blockIdx.x + s * gridDim.x, s);
    }
    __syncthreads();
    int s = 0, parity = 0, side = 0;
    for (int t = blockIdx.x; t < tiles; t += gridDim.x, side ^= 1) {
        while (!ptx::mbarrier_try_wait_parity(&full[s], parity)) {}
        for (int i = threadIdx.x; i < tile; i += blockDim.x)
            result[side * tile + i] = a * staged[2 * s * tile + i] + staged[(2 * s + 1) * tile + i];
        ptx::fence_proxy_async(ptx::space_shared);
        if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
        __syncthreads();
        if (threadIdx.x == 0) {
            ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + (size_t)t * tile, result + side * tile, 4 * tile);
            ptx::cp_async_bulk_commit_group();
            if (t + depth * gridDim.x < tiles) fetch(t + depth * gridDim.x, s);
        }
        if (++s == depth) s = 0, parity ^= 1;
    }
    if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

// The last warp produces; the others sum squares.
extern "C" __global__ void ring_norm(const float *x, float *sums, int tile, int depth, int tiles) {
    __shared__ uint64_t full[8], empty[8];
    int consumers = blockDim.x - 32, s = 0, parity = 0;
    if (threadIdx.x < depth) ptx::mbarrier_init(&full[threadIdx.x], 1), ptx::mbarrier_init(&empty[threadIdx.x], consumers);
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    float sum = 0;
    for (int t = blockIdx.x; t < tiles; t += gridDim.x) {
        if (threadIdx.x == consumers) {
            while (!ptx::mbarrier_try_wait_parity(&empty[s], parity ^ 1)) {}
            ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], 4 * tile);
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, staged + s * tile, x + (size_t)t * tile, 4 * tile, &full[s]);
        } else if (threadIdx.x < consumers) {
            while (!ptx::mbarrier_try_wait_parity(&full[s], parity)) {}
            for (int i = threadIdx.x; i < tile; i += consumers) sum += staged[s * tile + i] * staged[s * tile + i];
            ptx::mbarrier_arrive(&empty[s]);
        }
        if (++s == depth) s = 0, parity ^= 1;
    }
    if (threadIdx.x < consumers) sums[blockIdx.x * consumers + threadIdx.x] = sum;
}

// A 32 x 32 box in, transposed, and a box out.
extern "C" __global__ void box_transpose(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to) {
    __shared__ uint64_t full;
    int source[] = {int(blockIdx.x * 32), int(blockIdx.y * 32)}, target[] = {source[1], source[0]};
    if (threadIdx.x == 0) {
        ptx::mbarrier_init(&full, 1);
        ptx::fence_proxy_async(ptx::space_shared);
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, 4096);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, staged, &from, source, &full);
    }
    __syncthreads();
    while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) {
        int column = i % 32, row = (i / 32 + column) % 32;
        staged[1024 + column * 32 + row] = staged[row * 32 + column];
    }
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    if (threadIdx.x == 0) {
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &to, target, staged + 1024);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
}

// Every block adds up the tiles of its whole cluster.
extern "C" __global__ void cluster_all_reduce(const float *in, float *out, int tile) {
    cg::cluster_group cluster = cg::this_cluster();
    for (int i = threadIdx.x; i < tile; i += blockDim.x) staged[i] = in[(size_t)blockIdx.x * tile + i];
    cluster.sync();
    for (int i = threadIdx.x; i < tile; i += blockDim.x) {
        float sum = 0;
        for (int r = 0; r < cluster.num_blocks(); r++) sum += cluster.map_shared_rank(staged, (cluster.block_rank() + r) % cluster.num_blocks())[i];
        out[(size_t)blockIdx.x * tile + i] = sum;
    }
    cluster.sync();
}

// Tiles go round the cluster by remote stores.
extern "C" __global__ void cluster_rotate(const float4 *in, float4 *out, int tile, int steps) {
    cg::cluster_group cluster = cg::this_cluster();
    float4 *mine = (float4 *)staged, *next = cluster.map_shared_rank(mine, (cluster.block_rank() + 1) % cluster.num_blocks());
    for (int i = threadIdx.x; i < tile; i += blockDim.x) mine[i] = in[blockIdx.x * tile + i];
    cluster.sync();
    for (int step = 0; step < steps; step++) {
        for (int i = threadIdx.x; i < tile; i += blockDim.x) {
            float4 v = mine[step % 2 * tile + i];
            next[(step + 1) % 2 * tile + i] = {v.y * 0.5f, v.z, v.w, v.x + 1};
        }
        cluster.sync();
    }
    for (int i = threadIdx.x; i < tile; i += blockDim.x) out[blockIdx.x * tile + i] = mine[steps % 2 * tile + i];
}

// The bins are spread over the cluster.
extern "C" __global__ void cluster_histogram(const float *in, int *bins, int n, int each) {
    cg::cluster_group cluster = cg::this_cluster();
    int *mine = (int *)staged, all = each * cluster.num_blocks();
    for (int i = threadIdx.x; i < each; i += blockDim.x) mine[i] = 0;
    cluster.sync();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int bin = min(max(int(in[i] * all), 0), all - 1);
        atomicAdd(cluster.map_shared_rank(mine, bin / each) + bin % each, 1);
    }
    cluster.sync();
    for (int i = threadIdx.x; i < each; i += blockDim.x) atomicAdd(bins + cluster.block_rank() * each + i, mine[i]);
}

extern "C" __global__ void texture_sobel(cudaTextureObject_t image, float *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    auto at = [&](int i, int j) { return tex2D<float>(image, x + i + 0.5f, y + j + 0.5f); };
    float a = at(-1, -1), b = at(0, -1), c = at(1, -1), d = at(-1, 0), e = at(1, 0), f = at(-1, 1), g = at(0, 1), h = at(1, 1);
    out[y * width + x] = fabsf(a + 2 * b + c - f - 2 * g - h) + fabsf(a + 2 * d + f - c - 2 * e - h);
}
extern "C" __global__ void texture_rotate(cudaTextureObject_t image, float4 *out, int width, float c, float s) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = x - width / 2, v = y - width / 2;
    out[y * width + x] = tex2D<float4>(image, u * c - v * s + width / 2, u * s + v * c + width / 2);
}
extern "C" __global__ void texture_heat(cudaTextureObject_t cells, float *out, int width) {
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 0.2f * (tex1Dfetch<float>(cells, i) + tex1Dfetch<float>(cells, i - 1) + tex1Dfetch<float>(cells, i + 1) +
                     tex1Dfetch<float>(cells, i - width) + tex1Dfetch<float>(cells, i + width));
}
extern "C" __global__ void surface_laplace(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    auto at = [&](int i, int j) { return surf2Dread<float>(from, 4 * (x + i), y + j, cudaBoundaryModeClamp); };
    surf2Dwrite(at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0), to, 4 * x, y);
}

extern "C" __global__ void grid_jacobi(float *a, float *b, int n, int steps) {
    cg::grid_group grid = cg::this_grid();
    for (int step = 0; step < steps; step++) {
        for (int i = 1 + grid.thread_rank(); i < n - 1; i += grid.num_threads()) b[i] = 0.5f * (a[i - 1] + a[i + 1]);
        grid.sync();
        float *was = a;
        a = b, b = was;
    }
}
