/* CUB's reductions and sums of prefixes, by its default algorithms, for blocks of whole warps. The
 * storage has CUB's size and layout, as that decides the width of accesses and their conflicts. */
namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_WARP_REDUCTIONS = 2 };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING };

struct Sum {
    template <class T> __device__ T operator()(const T &a, const T &b) const { return a + b; }
};
struct Max {
    template <class T> __device__ T operator()(const T &a, const T &b) const { return b > a ? b : a; }
};
struct Min {
    template <class T> __device__ T operator()(const T &a, const T &b) const { return b < a ? b : a; }
};

/* To name `is_read` where the condition is false leaves the kernel to a compiler. */
template <bool Condition> struct this_size {};
template <> struct this_size<true> { static constexpr bool is_read = true; };

template <class A, class B> struct __same { static constexpr bool value = false; };
template <class A> struct __same<A, A> { static constexpr bool value = true; };

__device__ int __rank(int x, int y, int z) {
    return threadIdx.x + (y > 1 ? threadIdx.y * x : 0) + (z > 1 ? threadIdx.z * x * y : 0);
}

__device__ int __lane() {
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

/* Of a value of any type, a word at a time. */
template <class T> __device__ T __from_above(T value, int by, unsigned mask, int width) {
    if constexpr (sizeof(T) % 4 == 0) {
#pragma unroll
        for (int i = 0; i < sizeof(T) / 4; i++)
            ((unsigned *)&value)[i] = __shfl_down_sync(mask, ((unsigned *)&value)[i], by, width);
        return value;
    } else {
        return __shfl_down_sync(mask, value, by, width);
    }
}

/* A tree of shuffles over the first `count` of `Width` lanes. The first lane has the result. */
template <int Width, bool IsFull, class T, class Op> __device__ T __reduce_lanes(T value, Op op, int count) {
    int lane = __lane() % Width;
    unsigned mask = Width == 32 ? ~0u : ~0u >> (32 - Width) << (__lane() - lane);
#if __CUDA_ARCH__ >= 800
    if constexpr (IsFull && __same<Op, Sum>::value && (__same<T, int>::value || __same<T, unsigned>::value))
        return __reduce_add_sync(mask, value);
#endif
#pragma unroll
    for (int by = 1; by < Width; by *= 2) {
        T other = cub::__from_above(value, by, mask, Width);
        if (lane + by < count)
            value = op(value, other);
    }
    return value;
}

template <class T, int Width = 32> struct WarpReduce {
    struct TempStorage { char unused; };

    __device__ WarpReduce(TempStorage &) { this_size<Width <= 32 && !(Width & Width - 1)>::is_read; }
    template <class Op> __device__ T Reduce(T value, Op op) {
        return cub::__reduce_lanes<Width, true>(value, op, Width);
    }
    template <class Op> __device__ T Reduce(T value, Op op, int count) {
        return cub::__reduce_lanes<Width, false>(value, op, count < Width ? count : Width);
    }
    __device__ T Sum(T value) { return Reduce(value, cub::Sum()); }
    __device__ T Sum(T value, int count) { return Reduce(value, cub::Sum(), count); }
};

/* Each warp reduces its own values, and the first thread the warps' results. */
template <class T, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
struct BlockReduce {
    static constexpr int threads = X * Y * Z, warps = threads / 32;
    struct TempStorage {
        char unused[warps ? warps : 1];
        T of_warp[warps + 1];
    };
    TempStorage *storage;

    __device__ BlockReduce(TempStorage &given) : storage(&given) { this_size<threads % 32 == 0>::is_read; }

    template <bool IsFull, class Op> __device__ T reduce(T value, Op op, int count) {
        int rank = cub::__rank(X, Y, Z), warp = warps > 1 ? rank / 32 : 0;
        value = cub::__reduce_lanes<32, IsFull>(value, op, IsFull ? 32 : ::min(count - warp * 32, 32));
        if (cub::__lane() == 0)
            storage->of_warp[warp] = value;
        __syncthreads();
        if (rank == 0) {
#pragma unroll
            for (int i = 1; i < warps; i++)
                if (IsFull || i * 32 < count)
                    value = op(value, storage->of_warp[i]);
        }
        return value;
    }

    template <class Op> __device__ T Reduce(T value, Op op) { return reduce<true>(value, op, threads); }
    template <class Op> __device__ T Reduce(T value, Op op, int count) {
        return count >= threads ? reduce<true>(value, op, count) : reduce<false>(value, op, count);
    }
    template <int Items, class Op> __device__ T Reduce(T (&values)[Items], Op op) {
        T own = values[0];
#pragma unroll
        for (int i = 1; i < Items; i++)
            own = op(own, values[i]);
        return reduce<true>(own, op, threads);
    }
    __device__ T Sum(T value) { return Reduce(value, cub::Sum()); }
    __device__ T Sum(T value, int count) { return Reduce(value, cub::Sum(), count); }
    template <int Items> __device__ T Sum(T (&values)[Items]) { return Reduce(values, cub::Sum()); }
};

/* By raking: the values go to shared memory in 32 segments, padded against conflicts. Each lane of
 * the first warp sums a segment, the warp scans those sums, and each lane then scans its segment. */
template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
struct BlockScan {
    static constexpr int threads = X * Y * Z, length = (threads + 31) / 32;
    static constexpr int padding = length % 2 == 0 && length > 2;
    struct __align__(16) TempStorage {
        char unused[16];
        T grid[32 * (length + padding)];
        T total;
    };
    TempStorage *storage;

    __device__ BlockScan(TempStorage &given) : storage(&given) { this_size<threads % 32 == 0>::is_read; }

    /* Makes `value` inclusive, and gives the exclusive sum. */
    static __device__ T scan_lanes(T &value) {
#pragma unroll
        for (int by = 1; by < 32; by *= 2) {
            T other = __shfl_up_sync(~0u, value, by);
            if (cub::__lane() >= by)
                value = other + value;
        }
        T before = __shfl_up_sync(~0u, value, 1);
        return cub::__lane() ? before : T(0);
    }

    template <bool IsInclusive, bool HasTotal> __device__ void rake(int rank) {
        T *segment = storage->grid + rank * (length + padding);
        T sum = segment[0];
#pragma unroll
        for (int i = 1; i < length; i++)
            sum = sum + segment[i];
        T before = scan_lanes(sum), items[length];
#pragma unroll
        for (int i = 0; i < length; i++)
            items[i] = segment[i];
#pragma unroll
        for (int i = 0; i < length; i++) {
            T after = before + items[i];
            segment[i] = IsInclusive ? after : before;
            before = after;
        }
        if (HasTotal && rank == 31)
            storage->total = sum;
    }

    template <bool IsInclusive, bool HasTotal> __device__ void scan(T value, T &result, T &total) {
        if constexpr (threads == 32) {
            T before = scan_lanes(value);
            result = IsInclusive ? value : before;
            if (HasTotal)
                total = __shfl_sync(~0u, value, 31);
        } else {
            unsigned rank = cub::__rank(X, Y, Z);
            T *own = storage->grid + rank + padding * (rank / length);
            *own = value;
            __syncthreads();
            if (rank < 32)
                rake<IsInclusive, HasTotal>(rank);
            __syncthreads();
            result = *own;
            if (HasTotal)
                total = storage->total;
        }
    }

    __device__ void InclusiveSum(T value, T &result) { scan<true, false>(value, result, result); }
    __device__ void ExclusiveSum(T value, T &result) { scan<false, false>(value, result, result); }
    __device__ void InclusiveSum(T value, T &result, T &total) { scan<true, true>(value, result, total); }
    __device__ void ExclusiveSum(T value, T &result, T &total) { scan<false, true>(value, result, total); }
};

} // namespace cub
