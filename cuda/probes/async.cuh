// mbarriers and clusters. A barrier is named by its address in shared memory.
#pragma once

#include "cuda/probes/common.cuh"

extern __shared__ __align__(128) uint32_t staged[];

HELPER uint32_t shared_address(const void *pointer) {
    return uint32_t(__cvta_generic_to_shared(pointer));
}

// Lets bulk copies see what the block has written, once all its threads have called this.
HELPER void publish() {
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    __syncthreads();
}

// Every thread calls this. It returns the first of eight barriers, which are 8 bytes apart.
HELPER uint32_t make_barriers(uint32_t arrivals) {
    __shared__ uint64_t barriers[8];
    if (threadIdx.x < 8)
        asm volatile("mbarrier.init.shared.b64 [%0], %1;"
                     :
                     : "r"(shared_address(barriers + threadIdx.x)), "r"(arrivals)
                     : "memory");
    publish();
    return shared_address(barriers);
}

HELPER void arrive(uint32_t barrier) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(barrier) : "memory");
}

HELPER void arrive_expecting(uint32_t barrier, uint32_t bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 :
                 : "r"(barrier), "r"(bytes)
                 : "memory");
}

// The phase before the first has parity 1, and counts as complete.
HELPER void await(uint32_t barrier, uint32_t parity) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;"
                 "@!done bra again; }"
                 :
                 : "r"(barrier), "r"(parity)
                 : "memory");
}

HELPER bool is_complete(uint32_t barrier, uint32_t parity) {
    uint32_t complete;
    asm volatile("{ .reg .pred done; mbarrier.test_wait.parity.shared.b64 done, [%1], %2;"
                 "selp.u32 %0, 1, 0, done; }"
                 : "=r"(complete)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return complete;
}

// One lane of the warp. Round a copy by a lane that was chosen otherwise, ptxas puts a loop.
HELPER bool is_elected() {
    uint32_t elected;
    asm volatile("{ .reg .pred mine; elect.sync _|mine, -1; selp.u32 %0, 1, 0, mine; }"
                 : "=r"(elected));
    return elected;
}

HELPER void bulk_load(uint32_t to, const void *from, uint32_t bytes, uint32_t barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];"
                 :
                 : "r"(to), "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

HELPER void sync_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

// The same place in the next block of the cluster.
HELPER uint32_t in_next_block(uint32_t address) {
    uint32_t rank = (__clusterRelativeBlockRank() + 1) % __clusterSizeInBlocks();
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

// Times `rounds` calls of `step`, each with its number.
template <class Step> HELPER void time_steps(Arguments a, Step step) {
    Stopwatch watch;
#pragma unroll 8
    for (uint32_t i = 0; i < a.settings.rounds; i++)
        step(i);
    watch.stop(a);
}
