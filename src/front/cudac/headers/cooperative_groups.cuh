/* Cooperative groups. A thread_group holds its kind, which is a constant once calls are inlined, so
 * its branches fold away. Each derived group hides the members that it can answer directly. */
namespace cooperative_groups {

namespace details {
enum group_kind { block_kind, grid_kind, cluster_kind, lanes_kind };

__device__ unsigned lane() {
    unsigned value;
    asm("mov.u32 %0, %%laneid;" : "=r"(value));
    return value;
}

__device__ unsigned lower_lanes() {
    unsigned value;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(value));
    return value;
}

__device__ unsigned block_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ unsigned long long rank_of_block() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ unsigned long long block_count() {
    return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z);
}

/* One thread of each block stands for it at the grid's barrier. */
__device__ void arrive_in_grid() {
    __syncthreads();
    if (block_rank() == 0)
        $grid_arrive();
}

__device__ void wait_for_grid() {
    if (block_rank() == 0)
        $grid_wait();
    __syncthreads();
}

/* The bits of `bits` that `mask` selects, moved together. */
__device__ unsigned packed(unsigned bits, unsigned mask) {
    if (mask == 0xffffffff)
        return bits;
    unsigned result = 0, next = 0;
#pragma unroll
    for (unsigned i = 0; i < 32; i++) {
        result |= ((bits & mask) >> i & 1) << next;
        next += mask >> i & 1;
    }
    return result;
}
} // namespace details

struct thread_group {
    details::group_kind kind;
    unsigned mask, rank_in_parent, count_in_parent;

    __device__ thread_group(details::group_kind k, unsigned m = 0, unsigned r = 0, unsigned c = 1)
        : kind(k), mask(m), rank_in_parent(r), count_in_parent(c) {}

    __device__ unsigned long long num_threads() const {
        if (kind == details::lanes_kind)
            return __popc(mask);
#if __CUDA_ARCH__ >= 900
        if (kind == details::cluster_kind)
            return details::block_size() * __clusterSizeInBlocks();
#endif
        return details::block_size() * (kind == details::grid_kind ? details::block_count() : 1);
    }
    __device__ unsigned long long size() const { return num_threads(); }
    __device__ unsigned long long thread_rank() const {
        if (kind == details::lanes_kind)
            return __popc(mask & details::lower_lanes());
        if (kind == details::block_kind)
            return details::block_rank();
#if __CUDA_ARCH__ >= 900
        if (kind == details::cluster_kind)
            return __clusterRelativeBlockRank() * details::block_size() + details::block_rank();
#endif
        return details::rank_of_block() * details::block_size() + details::block_rank();
    }
    __device__ void sync() const {
        if (kind == details::lanes_kind)
            __syncwarp(mask);
        else if (kind == details::block_kind)
            __syncthreads();
#if __CUDA_ARCH__ >= 900
        else if (kind == details::cluster_kind)
            __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
        else
            details::arrive_in_grid(), details::wait_for_grid();
    }
};

struct thread_block : thread_group {
    __device__ thread_block() : thread_group(details::block_kind) {}
    static __device__ void sync() { __syncthreads(); }
    static __device__ unsigned thread_rank() { return details::block_rank(); }
    static __device__ unsigned num_threads() { return details::block_size(); }
    static __device__ unsigned size() { return details::block_size(); }
    static __device__ dim3 group_index() { return blockIdx; }
    static __device__ dim3 thread_index() { return threadIdx; }
    static __device__ dim3 dim_threads() { return blockDim; }
    static __device__ dim3 group_dim() { return blockDim; }
};

struct grid_group : thread_group {
    __device__ grid_group() : thread_group(details::grid_kind) {}
    static __device__ bool is_valid() { return true; }
    struct arrival_token {};
    static __device__ arrival_token barrier_arrive() {
        $needs_resident_grid();
        details::arrive_in_grid();
        return arrival_token();
    }
    static __device__ void barrier_wait(arrival_token) { details::wait_for_grid(); }
    static __device__ void sync() { barrier_wait(barrier_arrive()); }
    static __device__ unsigned long long block_rank() { return details::rank_of_block(); }
    static __device__ unsigned long long num_blocks() { return details::block_count(); }
    static __device__ unsigned long long thread_rank() {
        return details::rank_of_block() * details::block_size() + details::block_rank();
    }
    static __device__ unsigned long long num_threads() {
        return details::block_count() * details::block_size();
    }
    static __device__ unsigned long long size() { return num_threads(); }
    static __device__ dim3 dim_blocks() { return gridDim; }
    static __device__ dim3 group_dim() { return gridDim; }
    static __device__ dim3 block_index() { return blockIdx; }
#if __CUDA_ARCH__ >= 900
    static __device__ dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    static __device__ dim3 cluster_index() { return __clusterIdx(); }
    static __device__ unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
    static __device__ unsigned long long cluster_rank() {
        dim3 index = cluster_index(), extent = dim_clusters();
        return ((unsigned long long)index.z * extent.y + index.y) * extent.x + index.x;
    }
#endif
};

#if __CUDA_ARCH__ >= 900
struct cluster_group : thread_group {
    __device__ cluster_group() : thread_group(details::cluster_kind) {}
    struct arrival_token {};
    static __device__ arrival_token barrier_arrive() {
        __cluster_barrier_arrive();
        return arrival_token();
    }
    static __device__ void barrier_wait() { __cluster_barrier_wait(); }
    static __device__ void barrier_wait(arrival_token) { __cluster_barrier_wait(); }
    static __device__ void sync() { barrier_wait(barrier_arrive()); }
    static __device__ unsigned block_rank() { return __clusterRelativeBlockRank(); }
    static __device__ unsigned num_blocks() { return __clusterSizeInBlocks(); }
    static __device__ unsigned thread_rank() {
        return block_rank() * details::block_size() + details::block_rank();
    }
    static __device__ unsigned num_threads() { return num_blocks() * details::block_size(); }
    static __device__ unsigned size() { return num_threads(); }
    static __device__ dim3 block_index() { return __clusterRelativeBlockIdx(); }
    static __device__ dim3 dim_blocks() { return __clusterDim(); }
    static __device__ dim3 thread_index() {
        dim3 block = block_index();
        return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                    block.z * blockDim.z + threadIdx.z);
    }
    static __device__ dim3 dim_threads() {
        dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }
    static __device__ unsigned query_shared_rank(const void *pointer) {
        return __cluster_query_shared_rank(pointer);
    }
    template <typename T> static __device__ T *map_shared_rank(T *own, int rank) {
        return (T *)__cluster_map_shared_rank((const void *)own, rank);
    }
};

__device__ cluster_group this_cluster() { return cluster_group(); }
#endif

/* Any lanes of one warp. */
struct coalesced_group : thread_group {
    __device__ coalesced_group(unsigned m, unsigned r = 0, unsigned c = 1)
        : thread_group(details::lanes_kind, m, r, c) {}
    __device__ void sync() const { __syncwarp(mask); }
    __device__ unsigned thread_rank() const { return __popc(mask & details::lower_lanes()); }
    __device__ unsigned num_threads() const { return __popc(mask); }
    __device__ unsigned size() const { return __popc(mask); }
    __device__ unsigned meta_group_rank() const { return rank_in_parent; }
    __device__ unsigned meta_group_size() const { return count_in_parent; }
    __device__ unsigned lanes() const { return mask; }

    template <typename T> __device__ T shfl(T value, unsigned rank) const {
        unsigned source = rank;
        if (rank == 0)
            source = __ffs(mask) - 1;
        else if (mask != 0xffffffff)
            source = __fns(mask, 0, rank + 1);
        return __shfl_sync(mask, value, source);
    }
    /* From the member that is `steps` away, counting this one as 1 or -1. */
    template <typename T> __device__ T from_neighbour(T value, int steps) const {
        unsigned source = __fns(mask, details::lane(), steps);
        return __shfl_sync(mask, value, source < 32 ? source : details::lane());
    }
    template <typename T> __device__ T shfl_down(T value, int delta) const {
        if (mask == 0xffffffff)
            return __shfl_down_sync(mask, value, delta);
        return from_neighbour(value, delta + 1);
    }
    template <typename T> __device__ T shfl_up(T value, int delta) const {
        if (mask == 0xffffffff)
            return __shfl_up_sync(mask, value, delta);
        return from_neighbour(value, -delta - 1);
    }
    __device__ int any(int holds) const { return __ballot_sync(mask, holds) != 0; }
    __device__ int all(int holds) const { return __ballot_sync(mask, holds) == mask; }
    __device__ unsigned ballot(int holds) const {
        return details::packed(__ballot_sync(mask, holds), mask);
    }
    template <typename T> __device__ unsigned match_any(T value) const {
        return details::packed(__match_any_sync(mask, value), mask);
    }
    template <typename T> __device__ unsigned match_all(T value, int &same) const {
        return details::packed(__match_all_sync(mask, value, &same), mask);
    }
};

namespace details {
/* Stands in for thread_group, whose mask cannot hold several warps. */
template <unsigned Size> struct several_warps {
    group_kind kind;
    unsigned mask, rank_in_parent, count_in_parent;

    __device__ several_warps(group_kind k, unsigned m, unsigned r, unsigned c)
        : kind(k), mask(m), rank_in_parent(r), count_in_parent(c) {}
    __device__ operator thread_group() const {
        $at_most_a_warp(Size);
        return thread_group(kind);
    }
};

template <unsigned Size>
using tile_base = std::conditional_t<(Size > 32), several_warps<Size>, thread_group>;
} // namespace details

/* One of several warps has its ranks here, but not what its warps do together. */
template <unsigned Size, typename Parent = void>
struct thread_block_tile : details::tile_base<Size> {
    static __device__ unsigned first_lane() { return Size >= 32 ? 0 : details::lane() & -Size; }
    static __device__ unsigned own_lanes() {
        return 0xffffffff >> (Size >= 32 ? 0 : 32 - Size) << first_lane();
    }
    static __device__ unsigned lanes() {
        $at_most_a_warp(Size);
        return own_lanes();
    }

    __device__ thread_block_tile(unsigned r, unsigned c)
        : details::tile_base<Size>(details::lanes_kind, own_lanes(), r, c) {}
    template <typename Other>
    __device__ thread_block_tile(const thread_block_tile<Size, Other> &other)
        : details::tile_base<Size>(details::lanes_kind, other.mask, other.rank_in_parent,
                                   other.count_in_parent) {}

    static __device__ void sync() { __syncwarp(lanes()); }
    static __device__ unsigned thread_rank() { return details::block_rank() & (Size - 1); }
    static constexpr __device__ unsigned num_threads() { return Size; }
    static constexpr __device__ unsigned size() { return Size; }
    __device__ unsigned meta_group_rank() const { return this->rank_in_parent; }
    __device__ unsigned meta_group_size() const { return this->count_in_parent; }

    template <typename T> static __device__ T shfl(T value, int rank) {
        return __shfl_sync(lanes(), value, rank, Size);
    }
    template <typename T> static __device__ T shfl_down(T value, unsigned delta) {
        return __shfl_down_sync(lanes(), value, delta, Size);
    }
    template <typename T> static __device__ T shfl_up(T value, unsigned delta) {
        return __shfl_up_sync(lanes(), value, delta, Size);
    }
    template <typename T> static __device__ T shfl_xor(T value, unsigned bits) {
        return __shfl_xor_sync(lanes(), value, bits, Size);
    }
    static __device__ int any(int holds) { return __ballot_sync(lanes(), holds) != 0; }
    static __device__ int all(int holds) { return __ballot_sync(lanes(), holds) == lanes(); }
    static __device__ unsigned ballot(int holds) {
        return __ballot_sync(lanes(), holds) >> first_lane();
    }
    template <typename T> static __device__ unsigned match_any(T value) {
        return __match_any_sync(lanes(), value) >> first_lane();
    }
    template <typename T> static __device__ unsigned match_all(T value, int &same) {
        return __match_all_sync(lanes(), value, &same) >> first_lane();
    }
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory { char unused; };

__device__ thread_block this_thread_block() { return thread_block(); }
template <typename Memory> __device__ thread_block this_thread_block(Memory &) {
    return thread_block();
}
__device__ grid_group this_grid() { return grid_group(); }
__device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__device__ thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(details::block_rank(), details::block_size());
}

template <typename Group> __device__ void sync(const Group &group) { group.sync(); }
template <typename Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <typename Group> __device__ auto thread_rank(const Group &group) {
    return group.thread_rank();
}
template <typename Group> __device__ auto group_size(const Group &group) { return group.size(); }

template <unsigned Size, typename Group>
__device__ thread_block_tile<Size> tiled_partition(const Group &parent) {
    return thread_block_tile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

template <typename Group>
__device__ coalesced_group tiled_partition(const Group &parent, unsigned size) {
    unsigned rank = parent.thread_rank(), count = parent.size(), first = rank & -size, mask;
    if (parent.kind == details::lanes_kind)
        mask = __match_any_sync(parent.mask, first);
    else
        mask = 0xffffffff >> (32 - min(count - first, size)) << (details::lane() & -size);
    return coalesced_group(mask, rank / size, (count + size - 1) / size);
}

template <typename Group> __device__ coalesced_group binary_partition(const Group &parent, bool side) {
    unsigned lanes = parent.lanes(), taken = __ballot_sync(lanes, side);
    bool is_split = taken != 0 && taken != lanes;
    return coalesced_group(side ? taken : lanes ^ taken, is_split && side, 1 + is_split);
}

template <typename Group, typename Label>
__device__ coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned mask = __match_any_sync(parent.lanes(), label), leader = __ffs(mask) - 1;
    unsigned leaders = __ballot_sync(parent.lanes(), leader == details::lane());
    return coalesced_group(mask, __popc(leaders & ((1U << leader) - 1)), __popc(leaders));
}

template <typename Group, typename Function>
__device__ void invoke_one(const Group &group, Function function) {
    if (group.thread_rank() == 0)
        function();
}

} // namespace cooperative_groups
