// Kernels with bulk copies, clusters, textures and a grid's barrier.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>
namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
extern __shared__ __align__(1024) float smem[];

__device__ inline void wait_for(uint64_t *barrier, unsigned phase) {
    while (!ptx::mbarrier_try_wait_parity(barrier, phase & 1)) {}
}
__device__ inline void expect(uint64_t *barrier, unsigned bytes) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier, bytes);
}
__device__ inline float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

// y = A x. Warp 0 streams whole rows through a ring, and each other warp sums a part of each.
extern "C" __global__ void ring_matvec(const float *a, const float *x, float *y, int rows, int columns, int depth) {
    __shared__ uint64_t full[16], empty[16];
    float *vector = smem + depth * columns;
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, workers = blockDim.x / 32 - 1;
    if (threadIdx.x < depth) ptx::mbarrier_init(full + threadIdx.x, 1), ptx::mbarrier_init(empty + threadIdx.x, workers);
    for (int i = threadIdx.x; i < columns; i += blockDim.x) vector[i] = x[i];
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    for (int n = 0, row = blockIdx.x; row < rows; n++, row += gridDim.x) {
        int stage = n % depth, lap = n / depth;
        if (threadIdx.x == 0) {
            wait_for(empty + stage, lap + 1);
            expect(full + stage, 4 * columns);
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, smem + stage * columns, a + (size_t)row * columns, 4 * columns, full + stage);
        } else if (warp > 0) {
            wait_for(full + stage, lap);
            float sum = 0;
            for (int i = threadIdx.x - 32; i < columns / 4; i += 32 * workers) {
                float4 p = ((float4 *)(smem + stage * columns))[i], q = ((float4 *)vector)[i];
                sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
            }
            sum = warp_sum(sum);
            if (lane == 0) ptx::mbarrier_arrive(empty + stage), y[row * workers + warp - 1] = sum;
        }
    }
}

// A polynomial of each element, staged by cuda::memcpy_async on a cuda::barrier for each stage.
extern "C" __global__ void ring_horner(const float *in, float *out, int tile, int depth, int tiles, int degree) {
    using barrier = cuda::barrier<cuda::thread_scope_block>;
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ barrier full[4];
    auto fetch = [&](int n) {
        size_t t = blockIdx.x + (size_t)n * gridDim.x;
        if (threadIdx.x == 0 && t < tiles)
            cuda::memcpy_async(smem + n % depth * tile, in + t * tile, cuda::aligned_size_t<16>(4 * tile), full[n % depth]);
    };
    if (threadIdx.x < depth) init(full + threadIdx.x, blockDim.x);
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    for (int n = 0; n < depth; n++) fetch(n);
    for (int n = 0, t = blockIdx.x; t < tiles; n++, t += gridDim.x) {
        full[n % depth].arrive_and_wait();
        for (int i = threadIdx.x; i < tile / 2; i += blockDim.x) {
            float2 v = ((float2 *)(smem + n % depth * tile))[i], p = {1, 1};
            for (int k = 0; k < degree; k++) p = {p.x * v.x + 0.25f, p.y * v.y + 0.25f};
            ((float2 *)(out + (size_t)t * tile))[i] = p;
        }
        __syncthreads();
        fetch(n + depth);
    }
}

// A five-point stencil. Each block walks down a strip, with boxes of 18 x 136 that hold the halo.
extern "C" __global__ void ring_stencil(const __grid_constant__ CUtensorMap in, float *out, int width, int steps, int depth) {
    constexpr int ROWS = 18, COLUMNS = 136, STAGE = 2464;
    __shared__ uint64_t full[4];
    int left = blockIdx.x * 128, top = blockIdx.y * steps * 16;
    auto fetch = [&](int n) {
        int corner[] = {left - 4, top + 16 * n - 1};
        if (threadIdx.x != 0 || n >= steps) return;
        expect(full + n % depth, 4 * ROWS * COLUMNS);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, smem + n % depth * STAGE, &in, corner, full + n % depth);
    };
    if (threadIdx.x < depth) ptx::mbarrier_init(full + threadIdx.x, 1);
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
    for (int n = 0; n < depth; n++) fetch(n);
    for (int n = 0; n < steps; n++) {
        wait_for(full + n % depth, n / depth);
        for (int i = threadIdx.x; i < 16 * 128; i += blockDim.x) {
            const float *c = smem + n % depth * STAGE + (i / 128 + 1) * COLUMNS + i % 128 + 4;
            out[(size_t)(top + 16 * n + i / 128) * width + left + i % 128] = c[-1] + c[1] + c[-COLUMNS] + c[COLUMNS] - 4 * c[0];
        }
        __syncthreads();
        fetch(n + depth);
    }
}

// out += in, by one thread that bounces tiles off shared memory.
extern "C" __global__ void ring_accumulate(const float *in, float *out, int tile, int depth, int steps) {
    __shared__ uint64_t full[8];
    size_t first = (size_t)blockIdx.x * steps * tile;
    for (int s = 0; s < depth; s++) ptx::mbarrier_init(full + s, 1);
    ptx::fence_proxy_async(ptx::space_shared);
    for (int n = 0; n < steps + depth - 1; n++) {
        if (n < steps) {
            ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
            expect(full + n % depth, 4 * tile);
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, smem + n % depth * tile, in + first + n * tile, 4 * tile, full + n % depth);
        }
        int done = n - depth + 1;
        if (done < 0) continue;
        wait_for(full + done % depth, done / depth);
        asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;" ::"l"(out + first + done * tile),
                     "r"((unsigned)__cvta_generic_to_shared(smem + done % depth * tile)), "r"(4 * tile) : "memory");
        ptx::cp_async_bulk_commit_group();
    }
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

// A cluster normalises one long row, of which each block holds a part.
extern "C" __global__ void cluster_rms_norm(const float4 *in, float4 *out, int part) {
    __shared__ float sums[32];
    cg::cluster_group cluster = cg::this_cluster();
    float4 *held = (float4 *)smem;
    float sum = 0;
    for (int i = threadIdx.x; i < part; i += blockDim.x) {
        float4 v = held[i] = in[(size_t)blockIdx.x * part + i];
        sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    cluster.sync();
    sum = 0;
    for (int r = 0; r < cluster.num_blocks(); r++)
        if (threadIdx.x % 32 < blockDim.x / 32) sum += cluster.map_shared_rank(sums, r)[threadIdx.x % 32];
    float scale = rsqrtf(warp_sum(sum) + 1e-6f);
    for (int i = threadIdx.x; i < part; i += blockDim.x)
        out[(size_t)blockIdx.x * part + i] = {held[i].x * scale, held[i].y * scale, held[i].z * scale, held[i].w * scale};
    cluster.sync();
}

// Block r of a cluster gathers piece r of every block's tile.
extern "C" __global__ void cluster_all_to_all(const float4 *in, float4 *out, int piece) {
    cg::cluster_group cluster = cg::this_cluster();
    int tile = piece * cluster.num_blocks();
    float4 *held = (float4 *)smem;
    for (int i = threadIdx.x; i < tile; i += blockDim.x) held[i] = in[(size_t)blockIdx.x * tile + i];
    cluster.sync();
    for (int i = threadIdx.x; i < tile; i += blockDim.x)
        out[(size_t)blockIdx.x * tile + i] = cluster.map_shared_rank(held, i / piece)[cluster.block_rank() * piece + i % piece];
    cluster.sync();
}

// Heat on a grid that stays in the cluster: each block has `rows` of 256, and reads its neighbours' edges.
extern "C" __global__ void cluster_heat(float *cells, int rows, int steps) {
    cg::cluster_group cluster = cg::this_cluster();
    int size = cluster.num_blocks(), rank = cluster.block_rank(), x = threadIdx.x;
    float *now = smem, *next = smem + rows * 256;
    for (int y = 0; y < rows; y++) now[y * 256 + x] = cells[(blockIdx.x * rows + y) * 256 + x];
    cluster.sync();
    for (int step = 0; step < steps; step++) {
        float above = cluster.map_shared_rank(now, (rank + size - 1) % size)[(rows - 1) * 256 + x];
        float last = cluster.map_shared_rank(now, (rank + 1) % size)[x];
        for (int y = 0; y < rows; y++) {
            float here = now[y * 256 + x], below = y + 1 < rows ? now[(y + 1) * 256 + x] : last;
            next[y * 256 + x] = 0.2f * (here + above + below + now[y * 256 + (x + 1) % 256] + now[y * 256 + (x + 255) % 256]);
            above = here;
        }
        cluster.sync();
        float *was = now;
        now = next, next = was;
    }
    for (int y = 0; y < rows; y++) cells[(blockIdx.x * rows + y) * 256 + x] = now[y * 256 + x];
}

extern "C" __global__ void texture_gauss(cudaTextureObject_t image, float *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
#pragma unroll
    for (int k = -6; k <= 6; k++) sum += tex2D<float>(image, x + 0.5f, y + k + 0.5f) / (1 + k * k);
    out[y * width + x] = sum;
}
extern "C" __global__ void texture_dilate(cudaTextureObject_t image, uchar4 *out, int width, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float4 most = {};
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
            float4 v = tex2D<float4>(image, x + i + 0.5f, y + j + 0.5f);
            most = {fmaxf(most.x, v.x), fmaxf(most.y, v.y), fmaxf(most.z, v.z), fmaxf(most.w, v.w)};
        }
    out[y * width + x] = make_uchar4(255 * most.x, 255 * most.y, 255 * most.z, 255 * most.w);
}
// Four filtered reads for each texel of an image of half the width.
extern "C" __global__ void texture_shrink(cudaTextureObject_t image, float2 *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 sum = {};
    for (int k = 0; k < 4; k++) {
        float2 v = tex2D<float2>(image, 2 * x + 0.25f + 1.5f * (k % 2), 2 * y + 0.25f + 1.5f * (k / 2));
        sum = {sum.x + 0.25f * v.x, sum.y + 0.25f * v.y};
    }
    out[y * width + x] = sum;
}
extern "C" __global__ void texture_fir(cudaTextureObject_t signal, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 16; k++) sum += tex1Dfetch<float>(signal, i + k) * (k + 1);
    out[i] = sum;
}
extern "C" __global__ void texture_sharpen(cudaTextureObject_t image, cudaSurfaceObject_t out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    auto at = [&](int i, int j) { return tex2D<float>(image, x + i + 0.5f, y + j + 0.5f); };
    surf2Dwrite(5 * at(0, 0) - at(-1, 0) - at(1, 0) - at(0, -1) - at(0, 1), out, 4 * x, y);
}

// An inclusive scan by doubling, with a barrier for each doubling.
extern "C" __global__ void grid_scan(float *from, float *to, int n) {
    cg::grid_group grid = cg::this_grid();
    for (int d = 1; d < n; d *= 2) {
        for (int i = grid.thread_rank(); i < n; i += grid.num_threads()) to[i] = from[i] + (i >= d ? from[i - d] : 0);
        grid.sync();
        float *was = from;
        from = to, to = was;
    }
}
