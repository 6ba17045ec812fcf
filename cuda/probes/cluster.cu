// Clusters: their barrier, the shared memory of their other blocks, and the SMs that they can span.
#include "cuda/probes/async.cuh"

// Times `rounds` steps once the whole cluster runs. No block leaves before the others.
template <class Step> HELPER void time_in_cluster(Arguments a, Step step) {
    sync_cluster();
    time_steps(a, step);
    sync_cluster();
}

PROBE(barriers) {
    time_in_cluster(a, [](uint32_t) { sync_cluster(); });
    finish(a, __clusterSizeInBlocks() > 1);
}

PROBE(relaxed_barriers) {
    time_in_cluster(a, [](uint32_t) {
        asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
    });
    finish(a, __clusterSizeInBlocks() > 1);
}

// A word of the next block holds its own address.
PROBE(chase) {
    uint32_t start = in_next_block(shared_address(staged)), at = start;
    sync_cluster();
    asm volatile("st.shared::cluster.u32 [%0], %0;" : : "r"(start) : "memory");
    time_in_cluster(a, [&](uint32_t) {
        asm volatile("ld.volatile.shared::cluster.u32 %0, [%0];" : "+r"(at) : : "memory");
    });
    finish(a, at == start);
}

// In the next three, each thread has a word in each of eight rows of the next block's memory.
// `rounds` is a multiple of eight.
constexpr uint32_t ROWS = 8, ROW_WORDS = 1024;

template <class Access> HELPER void time_accesses(Arguments a, Access access) {
    uint32_t first = in_next_block(shared_address(staged + threadIdx.x));
    for (uint32_t row = 0; row < ROWS; row++)
        staged[row * ROW_WORDS + threadIdx.x] = pattern(threadIdx.x);
    time_in_cluster(a, [&](uint32_t i) { access(first + i % ROWS * ROW_WORDS * 4); });
}

PROBE(__launch_bounds__(1024) loads) {
    uint32_t sum = 0;
    time_accesses(a, [&](uint32_t at) {
        uint32_t value;
        asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(value) : "r"(at));
        sum += value;
    });
    finish(a, sum == pattern(threadIdx.x) * a.settings.rounds);
}

PROBE(__launch_bounds__(1024) stores) {
    time_accesses(a, [](uint32_t at) {
        asm volatile("st.volatile.shared::cluster.u32 [%0], %1;" : : "r"(at), "r"(~threadIdx.x));
    });
    finish(a, staged[threadIdx.x] == ~threadIdx.x);
}

PROBE(__launch_bounds__(1024) additions) {
    time_accesses(a, [](uint32_t at) {
        asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], %1;"
                     :
                     : "r"(at), "r"(threadIdx.x));
    });
    finish(a, staged[threadIdx.x] == pattern(threadIdx.x) + threadIdx.x * a.settings.rounds / ROWS);
}

// `out` is a table of which SMs have met in a cluster. A block marks its own SM and that of the
// next block, and stays for up to `rounds` cycles, so that the clusters after it land elsewhere.
PROBE(link) {
    __shared__ uint32_t sm;
    uint32_t next;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    sync_cluster();
    asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];"
                 : "=r"(next)
                 : "r"(in_next_block(shared_address(&sm))));
    expect(a, sm < GM_MOST_SMS);
    if (sm < GM_MOST_SMS && next < GM_MOST_SMS)
        a.out[sm * GM_MOST_SMS + sm] = a.out[sm * GM_MOST_SMS + next] =
            a.out[next * GM_MOST_SMS + sm] = 1;
    sync_cluster();
    for (uint32_t start = cycles(); cycles() - start < pattern(blockIdx.x) % a.settings.rounds;) {
    }
}

// Reports as `most` the size of the `count`th largest set of SMs that the table links, from 0. Each
// thread stands for an SM, and takes the least label among those that it has met until none
// changes.
PROBE(__launch_bounds__(GM_MOST_SMS) linked_set) {
    __shared__ uint32_t labels[GM_MOST_SMS], sizes[GM_MOST_SMS];
    uint32_t sm = threadIdx.x, label = sm, before = 0;
    sizes[sm] = 0;
    do {
        labels[sm] = before = label;
        __syncthreads();
        for (uint32_t other = 0; other < GM_MOST_SMS; other++)
            if (a.out[other * GM_MOST_SMS + sm])
                label = min(label, labels[other]);
    } while (__syncthreads_or(label != before));
    atomicAdd(sizes + label, a.out[sm * GM_MOST_SMS + sm]);
    __syncthreads();
    uint32_t larger = 0;
    for (uint32_t other = 0; other < GM_MOST_SMS; other++)
        larger += sizes[other] > sizes[sm] || (sizes[other] == sizes[sm] && other < sm);
    if (larger == a.settings.count)
        a.report->most = sizes[sm];
    finish(a, true);
}
