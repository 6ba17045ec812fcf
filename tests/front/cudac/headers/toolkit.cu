// Kernels that use inline PTX and the toolkit's headers. Each takes two buffers of 8n floats.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/pipeline>
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

__global__ void streamed(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v;
    asm volatile("ld.global.nc.L1::no_allocate.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
                 : "l"(in + 8 * i));
    asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p st.global.cs.f32 [%0], %1; }"
                 :
                 : "l"(out + 2 * i), "f"(v.x + v.y * v.z + v.w), "r"(i), "r"(n / 2));
}

// The hints hide the pointers from __restrict__, so no load passes a store.
__global__ void hinted(const float *__restrict__ in, float *__restrict__ out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 8; k++)
        __stcs(out + k * n + i, 2 * __ldcs(in + k * n + i));
}

#define COPY_16(to, from)                                                                          \
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;\n" ::"r"(to), "l"(from), "n"(16))

__global__ void product_in_ptx(const half *in, float *out, int n) {
    __shared__ __align__(16) half tile[2][128][16];
    unsigned a[4], b[2], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float sum[4] = {};
    for (int step = 0; step < 8; step++) {
        unsigned base = __cvta_generic_to_shared(tile[step % 2]);
        COPY_16(base + 16 * threadIdx.x, in + (step * n + blockIdx.x * 256 + threadIdx.x) % (2 * n) * 8);
        asm volatile("cp.async.commit_group;\ncp.async.wait_group 0;" ::: "memory");
        __syncthreads();
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                     : "r"(base + (warp * 16 + lane % 16) * 32 + lane / 16 * 16));
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                     : "=r"(b[0]), "=r"(b[1])
                     : "r"(base + lane % 16 * 32));
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    }
    int at = blockIdx.x * 1024 + threadIdx.x;
    for (float each : sum)
        out[at] = each, at += 256;
}

__global__ void staged(const float *in, float *out, int n) {
    __shared__ float4 tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __pipeline_memcpy_async(tile + threadIdx.x, in + 4 * i, sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[i] = tile[255 - threadIdx.x].y;
}

__global__ void bytewise(const unsigned *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned word = __vsadu4(__vsub4(in[i], 0x08080808), in[n + i]);
    float pair[2];
    memcpy(pair, &word, sizeof word);
    pair[1] = pair[0] + 1;
    memcpy(out + 2 * i, pair, sizeof pair);
}

__global__ void block_sum(const float *in, float *out, int n) {
    __shared__ float sums[32];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    cg::grid_group grid = cg::this_grid();
    float sum = 0;
    for (size_t i = grid.thread_rank(); i < 8 * n; i += grid.size())
        sum += in[i];
    sum = cg::reduce(warp, sum, cg::plus<float>());
    if (warp.thread_rank() == 0)
        sums[warp.meta_group_rank()] = sum;
    cg::sync(block);
    if (warp.meta_group_rank() == 0) {
        sum = warp.thread_rank() < warp.meta_group_size() ? sums[warp.thread_rank()] : 0;
        sum = cg::reduce(warp, sum, cg::greater<float>{});
        if (block.thread_rank() == 0)
            out[block.group_index().x] = sum;
    }
}

__device__ int sum_of(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int step = group.size() / 2; step > 0; step /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < step)
            value += scratch[rank + step];
        group.sync();
    }
    return value;
}

__global__ void any_group(const int *in, int *out, int n) {
    __shared__ int scratch[256];
    auto block = cg::this_thread_block();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int whole = sum_of(block, scratch, in[i]);
    cg::thread_group tile = cg::tiled_partition(block, 16);
    out[i] = whole + sum_of(tile, scratch + threadIdx.x / 16 * 16, in[n + i]);
}

__global__ void compacted(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto eight = cg::tiled_partition<8>(cg::this_thread_block());
    out[n + i / 8 * 32 + cg::exclusive_scan(eight, i % 4 + 1)] = in[i];
    if (i % 3) {
        cg::coalesced_group active = cg::coalesced_threads();
        out[active.shfl(i, 0) / 32 * 32 + active.thread_rank()] = cg::reduce(active, i, cg::plus<int>());
    }
}

__global__ void pipelined(const float *in, float *out, int n) {
    __shared__ __align__(16) float tile[2][1024];
    auto block = cg::this_thread_block();
    auto stages = cuda::make_pipeline();
    stages.producer_acquire();
    cuda::memcpy_async(&tile[0][4 * threadIdx.x], in + blockIdx.x * 1024 + 4 * threadIdx.x,
                       cuda::aligned_size_t<16>(16), stages);
    stages.producer_commit();
    stages.consumer_wait();
    cg::memcpy_async(block, tile[1], in + 4 * n + blockIdx.x * 1024, sizeof tile[1]);
    cg::wait(block);
    out[blockIdx.x * 256 + threadIdx.x] = tile[0][threadIdx.x] + tile[1][2 * threadIdx.x];
}

__global__ void eight_bits(const __nv_fp8_e4m3 *in, __nv_fp8_e5m2 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    half scale = __nv_cvt_fp8_to_halfraw(in[n + i].__x, __NV_E4M3);
    out[i] = __nv_fp8_e5m2(float(in[i]) * __half2float(scale));
}

// Each warp multiplies along K, with A from global memory and B from shared memory.
template <int M, int N, int K, typename Element, typename Stored, typename Sum>
__device__ void multiply(const Stored *in, Sum *out) {
    __shared__ __align__(32) Stored tile[4 * K * N];
    for (int i = threadIdx.x; i < 4 * K * N; i += 256)
        tile[i] = in[i];
    __syncthreads();
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    wmma::fragment<wmma::matrix_a, M, N, K, Element, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, M, N, K, Element, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sum, old;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < 4 * K; k += K) {
        wmma::load_matrix_sync(a, in + warp % 64 * M * 4 * K + k, 4 * K);
        wmma::load_matrix_sync(b, tile + k, 4 * K);
        wmma::mma_sync(sum, a, b, sum);
    }
    wmma::load_matrix_sync(old, out + warp * M * N, M, wmma::mem_col_major);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] += old.x[i];
    wmma::store_matrix_sync(out + warp * M * N, sum, N, wmma::mem_row_major);
}

__global__ void wmma_half(const half *in, half *out, int n) {
    multiply<16, 16, 16, half>(in, out);
}

__global__ void wmma_bf16(const nv_bfloat16 *in, float *out, int n) {
    multiply<32, 8, 16, nv_bfloat16>(in, out);
}

__global__ void wmma_tf32(const float *in, float *out, int n) {
    multiply<16, 16, 8, wmma::precision::tf32>(in, out);
}

__global__ void wmma_int8(const signed char *in, int *out, int n) {
    multiply<8, 32, 16, signed char>(in, out);
}

__global__ void wmma_double(const double *in, double *out, int n) {
    multiply<8, 8, 4, double>(in, out);
}
