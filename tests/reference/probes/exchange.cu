// Blocks of a cluster exchange a tile, with any of the parts left out. It prints, for each launch, the
// block, the parts, the cluster and the median of 7 times between events.
#include <algorithm>
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

enum { LOAD = 1, FIRST_BARRIER = 2, REMOTE = 4, STORE = 8, LAST_BARRIER = 16 };

extern "C" __global__ void exchange(const float4 *in, float4 *out, int tile, int parts) {
    extern __shared__ float4 held[];
    cg::cluster_group cluster = cg::this_cluster();
    size_t base = (size_t)blockIdx.x * tile;
    int size = cluster.num_blocks(), rank = cluster.block_rank();
    if (parts & LOAD)
        for (int i = threadIdx.x; i < tile; i += blockDim.x) held[i] = in[base + i];
    if (parts & FIRST_BARRIER) cluster.sync();
    else __syncthreads();
    float sum = 0;
    for (int i = threadIdx.x; i < tile; i += blockDim.x) {
        float4 value = parts & REMOTE ? cluster.map_shared_rank(held, (rank + 1 + i / 64) & (size - 1))[i] : held[i ^ 32];
        if (parts & STORE) out[base + i] = value;
        sum += value.x + value.y + value.z + value.w;
    }
    if (!(parts & STORE) && threadIdx.x == 0 && blockIdx.x == 0) out[0].x = sum;
    if (parts & LAST_BARRIER) cluster.sync();
}

__global__ void evict(const float4 *other, float *out) {
    if (other[blockIdx.x * 256 + threadIdx.x].x == 1.5f) *out = 1;
}

int main() {
    float4 *in, *out, *other;
    cudaMalloc(&in, 1 << 26), cudaMalloc(&out, 1 << 26), cudaMalloc(&other, 1 << 28);
    cudaMemset(other, 0, 1 << 28), cudaMemset(in, 1, 1 << 26);
    cudaFuncSetAttribute(exchange, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    for (int block : {512, 128})
        for (int parts : {9, 11, 25, 27, 31, 1, 3, 19, 23, 8, 24, 26, 30, 22, 18})
            for (unsigned size : {0, 2, 4, 8, 16}) {
                int tile = 2 * block;
                cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
                cluster.val.clusterDim = {size, 1, 1};
                cudaLaunchConfig_t launch = {dim3((1 << 22) / tile), dim3(block), tile * sizeof(float4), 0, &cluster, size > 0};
                float times[7];
                for (float &ms : times) {
                    evict<<<1 << 16, 256>>>(other, (float *)out);
                    cudaEventRecord(start);
                    cudaLaunchKernelEx(&launch, exchange, (const float4 *)in, out, tile, parts);
                    cudaEventRecord(stop);
                    cudaEventSynchronize(stop);
                    cudaEventElapsedTime(&ms, start, stop);
                }
                std::sort(times, times + 7);
                printf("%d %d %u %.2f\n", block, parts, size, times[3] * 1e3);
            }
    return cudaGetLastError();
}
