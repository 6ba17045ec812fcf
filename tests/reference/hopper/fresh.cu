// Kernels with bulk copies, clusters and textures.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/ptx>
namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
extern __shared__ __align__(1024) float4 pool[];

// A ring's barriers, and one thread's place in it.
struct Ring {
    uint64_t *full;
    int depth, stage = 0, parity = 0;
    __device__ Ring(uint64_t *barriers, int depth) : full(barriers), depth(depth) {
        if (threadIdx.x < depth) ptx::mbarrier_init(full + threadIdx.x, 1);
        ptx::fence_proxy_async(ptx::space_shared);
        __syncthreads();
    }
    __device__ void expect(int into, unsigned bytes) { ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, full + into, bytes); }
    __device__ void load(int into, void *to, const void *from, unsigned bytes) { ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, full + into); }
    __device__ void wait() { while (!ptx::mbarrier_try_wait_parity(full + stage, parity)) {} }
    __device__ void next() { if (++stage == depth) stage = 0, parity ^= 1; }
};

// Each thread's share of a dot product. A block takes `steps` adjacent tiles.
extern "C" __global__ void ring_dot(const float4 *x, const float4 *y, float *sums, int tile, int depth, int steps) {
    __shared__ uint64_t barriers[8];
    Ring ring(barriers, depth);
    auto fetch = [&](int step, int into) {
        if (threadIdx.x != 0 || step >= steps) return;
        size_t at = ((size_t)blockIdx.x * steps + step) * tile;
        ring.expect(into, 32 * tile);
        ring.load(into, pool + 2 * into * tile, x + at, 16 * tile);
        ring.load(into, pool + (2 * into + 1) * tile, y + at, 16 * tile);
    };
    for (int s = 0; s < depth; s++) fetch(s, s);
    float sum = 0;
    for (int step = 0; step < steps; step++, ring.next()) {
        ring.wait();
        for (int i = threadIdx.x; i < tile; i += blockDim.x) {
            float4 a = pool[2 * ring.stage * tile + i], b = pool[(2 * ring.stage + 1) * tile + i];
            sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        }
        __syncthreads();
        fetch(step + depth, ring.stage);
    }
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// An activation, in place in its stage, which a bulk store then writes out.
extern "C" __global__ void ring_activate(const float4 *in, float4 *out, int tile, int depth, int steps) {
    __shared__ uint64_t barriers[8];
    Ring ring(barriers, depth);
    auto place = [&](int step) { return ((size_t)step * gridDim.x + blockIdx.x) * tile; };
    auto fetch = [&](int step) {
        if (step < steps) ring.expect(step % depth, 16 * tile), ring.load(step % depth, pool + step % depth * tile, in + place(step), 16 * tile);
    };
    auto silu = [](float v) { return __fdividef(v, 1 + __expf(-v)); };
    for (int s = 0; threadIdx.x == 0 && s < depth - 1; s++) fetch(s);
    for (int step = 0; step < steps; step++, ring.next()) {
        if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>()), fetch(step + depth - 1);
        ring.wait();
        for (float4 *v = pool + ring.stage * tile + threadIdx.x; v < pool + (ring.stage + 1) * tile; v += blockDim.x)
            *v = {silu(v->x), silu(v->y), silu(v->z), silu(v->w)};
        ptx::fence_proxy_async(ptx::space_shared);
        __syncthreads();
        if (threadIdx.x != 0) continue;
        ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + place(step), pool + ring.stage * tile, 16 * tile);
        ptx::cp_async_bulk_commit_group();
    }
    if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

// The greatest of each column in a band of a matrix, from boxes of 24 x 256.
extern "C" __global__ void ring_column_max(const __grid_constant__ CUtensorMap matrix, float *out, int depth, int steps) {
    __shared__ uint64_t barriers[8];
    Ring ring(barriers, depth);
    float *boxes = (float *)pool, most = 0;
    auto fetch = [&](int step, int into) {
        int corner[] = {int(blockIdx.x * 256), int(blockIdx.y * steps + step) * 24};
        if (threadIdx.x != 0 || step >= steps) return;
        ring.expect(into, 24 * 1024);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, boxes + into * 24 * 256, &matrix, corner, ring.full + into);
    };
    for (int s = 0; s < depth; s++) fetch(s, s);
    for (int step = 0; step < steps; step++, ring.next()) {
        ring.wait();
        for (int row = 0; row < 24; row++) most = fmaxf(most, boxes[(ring.stage * 24 + row) * 256 + threadIdx.x]);
        __syncthreads();
        fetch(step + depth, ring.stage);
    }
    out[(blockIdx.y * gridDim.x + blockIdx.x) * 256 + threadIdx.x] = most;
}

// The blocks of a cluster hold partial results of one tile. Each adds up and writes its own slice.
extern "C" __global__ void cluster_reduce_scatter(const float4 *partial, float4 *out, int tile) {
    cg::cluster_group cluster = cg::this_cluster();
    int size = cluster.num_blocks(), slice = tile / size;
    for (int i = threadIdx.x; i < tile; i += blockDim.x) pool[i] = partial[(size_t)blockIdx.x * tile + i];
    cluster.sync();
    for (int i = threadIdx.x; i < slice; i += blockDim.x) {
        float4 sum = {};
        for (int r = 0; r < size; r++) {
            float4 v = cluster.map_shared_rank(pool, r)[cluster.block_rank() * slice + i];
            sum = {sum.x + v.x, sum.y + v.y, sum.z + v.z, sum.w + v.w};
        }
        out[(size_t)blockIdx.x * slice + i] = sum;
    }
    cluster.sync();
}

// A Walsh-Hadamard transform across the blocks of a cluster, `laps` times.
extern "C" __global__ void cluster_butterfly(float *data, int words, int laps) {
    cg::cluster_group cluster = cg::this_cluster();
    float *now = (float *)pool, *next = now + words;
    for (int i = threadIdx.x; i < words; i += blockDim.x) now[i] = data[(size_t)blockIdx.x * words + i];
    cluster.sync();
    for (int lap = 0; lap < laps; lap++)
        for (int bit = 1; bit < cluster.num_blocks(); bit *= 2) {
            const float *theirs = cluster.map_shared_rank(now, cluster.block_rank() ^ bit);
            float sign = cluster.block_rank() & bit ? -1 : 1;
            for (int i = threadIdx.x; i < words; i += blockDim.x) next[i] = 0.7071f * (theirs[i] + sign * now[i]);
            cluster.sync();
            float *was = now;
            now = next, next = was;
        }
    for (int i = threadIdx.x; i < words; i += blockDim.x) data[(size_t)blockIdx.x * words + i] = now[i];
}

// Reverses what a cluster holds, by stores into the opposite block.
extern "C" __global__ void cluster_reverse(const float2 *in, float2 *out, int pairs) {
    cg::cluster_group cluster = cg::this_cluster();
    float2 *mine = (float2 *)pool, *opposite = cluster.map_shared_rank(mine, cluster.num_blocks() - 1 - cluster.block_rank());
    cluster.sync();
    for (int i = threadIdx.x; i < pairs; i += blockDim.x) opposite[pairs - 1 - i] = in[(size_t)blockIdx.x * pairs + i];
    cluster.sync();
    for (int i = threadIdx.x; i < pairs; i += blockDim.x) out[(size_t)blockIdx.x * pairs + i] = mine[i];
}

#define PIXEL int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, width = gridDim.x * blockDim.x
extern "C" __global__ void texture_bilateral(cudaTextureObject_t image, float *out) {
    PIXEL;
    float centre = tex2D<float>(image, x, y), sum = 0, weights = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) {
            float v = tex2D<float>(image, x + i, y + j), w = __expf(-8 * (v - centre) * (v - centre) - 0.2f * (i * i + j * j));
            sum += w * v, weights += w;
        }
    out[y * width + x] = __fdividef(sum, weights);
}
// A step of the wave equation, of fourth order in space.
extern "C" __global__ void texture_wave(cudaTextureObject_t now, float *before) {
    PIXEL;
    auto cross = [&](int d) { return tex2D<float>(now, x - d, y) + tex2D<float>(now, x + d, y) + tex2D<float>(now, x, y - d) + tex2D<float>(now, x, y + d); };
    before[y * width + x] = 1.5f * tex2D<float>(now, x, y) + 0.133f * cross(1) - 0.0083f * cross(2) - before[y * width + x];
}
// Eight filtered reads along a slanted line.
extern "C" __global__ void texture_motion_blur(cudaTextureObject_t image, float *out) {
    PIXEL;
    float sum = 0;
    for (int k = 0; k < 8; k++) {
        float4 v = tex2D<float4>(image, x + 0.5f + 1.3f * k, y + 0.5f + 0.4f * k);
        sum += 0.3f * v.x + 0.6f * v.y + 0.1f * v.z;
    }
    out[y * width + x] = sum / 8;
}
// A seven-point stencil on a cube in linear memory.
extern "C" __global__ void texture_cube(cudaTextureObject_t cells, float *out, int side) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto both = [&](int d) { return tex1Dfetch<float>(cells, i - d) + tex1Dfetch<float>(cells, i + d); };
    out[i] = both(1) + both(side) + both(side * side) - 6 * tex1Dfetch<float>(cells, i);
}
