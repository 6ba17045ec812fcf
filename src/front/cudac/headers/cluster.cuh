/* A thread's cluster: its place in it, its barrier, and its blocks' shared memory. */
#if __CUDA_ARCH__ >= 900

#define SCALAR(name, special)                                                                      \
    __device__ unsigned name() {                                                                   \
        unsigned value;                                                                            \
        asm("mov.u32 %0, %%" special ";" : "=r"(value));                                           \
        return value;                                                                              \
    }

#define VECTOR(name, special)                                                                      \
    __device__ dim3 name() {                                                                       \
        unsigned x, y, z;                                                                          \
        asm("mov.u32 %0, %%" special ".x; mov.u32 %1, %%" special ".y; mov.u32 %2, %%" special ".z;" \
            : "=r"(x), "=r"(y), "=r"(z));                                                          \
        return dim3(x, y, z);                                                                      \
    }

SCALAR(__clusterRelativeBlockRank, "cluster_ctarank")
SCALAR(__clusterSizeInBlocks, "cluster_nctarank")
VECTOR(__clusterDim, "cluster_nctaid")
VECTOR(__clusterRelativeBlockIdx, "cluster_ctaid")
VECTOR(__clusterGridDimInClusters, "nclusterid")
VECTOR(__clusterIdx, "clusterid")

__device__ unsigned __clusterDimIsSpecified() {
    unsigned value;
    asm("selp.u32 %0, 1, 0, %%is_explicit_cluster;" : "=r"(value));
    return value;
}

__device__ void __cluster_barrier_arrive() { asm volatile("barrier.cluster.arrive;"); }
__device__ void __cluster_barrier_arrive_relaxed() { asm volatile("barrier.cluster.arrive.relaxed;"); }
__device__ void __cluster_barrier_wait() { asm volatile("barrier.cluster.wait;"); }

__device__ void *__cluster_map_shared_rank(const void *own, unsigned rank) {
    void *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(own), "r"(rank));
    return mapped;
}

__device__ unsigned __cluster_query_shared_rank(const void *pointer) {
    unsigned rank;
    asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
    return rank;
}
#endif
