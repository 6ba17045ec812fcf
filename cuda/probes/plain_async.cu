// Ordinary kernels with bulk copies and clusters, under the rules of plain.cu.
#include "cuda/probes/async.cuh"

#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void

// Each block takes `steps` tiles of 16 bytes a thread, through a ring of `depth` stages.
KERNEL ring(const uint4 *in, uint4 *out, unsigned depth, unsigned steps) {
    uint4 *stages = reinterpret_cast<uint4 *>(staged);
    uint32_t full = make_barriers(1), bytes = 16 * blockDim.x, stage = 0, parity = 0;
    auto fetch = [=](unsigned step, unsigned into) {
        if (threadIdx.x != 0 || step >= steps)
            return;
        arrive_expecting(full + 8 * into, bytes);
        bulk_load(shared_address(stages + into * blockDim.x),
                  in + step * thread_count() + thread_rank(), bytes, full + 8 * into);
    };
    for (unsigned step = 0; step < depth; step++)
        fetch(step, step);
    for (unsigned step = 0; step < steps; step++) {
        await(full + 8 * stage, parity);
        out[step * thread_count() + thread_rank()] = stages[stage * blockDim.x + threadIdx.x];
        __syncthreads();
        fetch(step + depth, stage);
        if (++stage == depth)
            stage = 0, parity ^= 1;
    }
}

// Each word goes from block to block for `steps`, a multiple of the cluster's size.
KERNEL pass_round(const unsigned *in, unsigned *out, unsigned steps) {
    __shared__ unsigned words[2][1024];
    cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    unsigned word = in[thread_rank()], next = (cluster.block_rank() + 1) % cluster.num_blocks();
    for (unsigned step = 0; step < steps; step++) {
        words[step % 2][threadIdx.x] = word;
        cluster.sync();
        word = *cluster.map_shared_rank(&words[step % 2][threadIdx.x], next);
    }
    cluster.sync();
    out[thread_rank()] = word;
}
