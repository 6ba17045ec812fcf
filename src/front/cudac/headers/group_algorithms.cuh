/* What cooperative groups compute together. A whole warp reduces by butterflies, or with redux.sync
 * where the GPU has it for the type and operator. A scan adds from ever farther lower ranks. */
namespace cooperative_groups {

#define OPERATOR(name, result)                                                                     \
    template <typename T> struct name {                                                            \
        __device__ T operator()(T a, T b) const { return result; }                                 \
    };
OPERATOR(plus, a + b)
OPERATOR(less, b < a ? b : a)
OPERATOR(greater, a < b ? b : a)
OPERATOR(bit_and, a & b)
OPERATOR(bit_or, a | b)
OPERATOR(bit_xor, a ^ b)

/* A source that does not include these may have functions of the same names. */
#define IS_CALLABLE(T) typename = std::enable_if_t<!std::is_arithmetic_v<T> && !std::is_pointer_v<T>>

namespace details {
template <typename Operator> struct redux { static constexpr bool exists = false; };

#define REDUX_OF(name, T, function)                                                                \
    template <> struct redux<name<T>> {                                                            \
        static constexpr bool exists = __CUDA_ARCH__ >= 800;                                       \
        static __device__ T of(unsigned lanes, T value) { return function(lanes, value); }         \
    };
#define REDUX(name, function) REDUX_OF(name, int, function) REDUX_OF(name, unsigned, function)
REDUX(plus, __reduce_add_sync)
REDUX(less, __reduce_min_sync)
REDUX(greater, __reduce_max_sync)
REDUX(bit_and, __reduce_and_sync)
REDUX(bit_or, __reduce_or_sync)
REDUX(bit_xor, __reduce_xor_sync)

template <unsigned Size, typename T, typename Operator>
__device__ T butterfly(unsigned lanes, T value, Operator combine) {
#pragma unroll
    for (unsigned bit = Size / 2; bit > 0; bit >>= 1)
        value = combine(value, (T)__shfl_xor_sync(lanes, value, bit, Size));
    return value;
}
} // namespace details

template <typename Group, typename T, typename Operator, IS_CALLABLE(Operator)>
__device__ T inclusive_scan(const Group &group, T value, Operator combine) {
    for (unsigned step = 1; step < group.size(); step <<= 1) {
        T lower = group.shfl_up(value, step);
        value = group.thread_rank() >= step ? (T)combine(value, lower) : value;
    }
    return value;
}

template <typename Group, typename T, typename Operator, IS_CALLABLE(Operator)>
__device__ T exclusive_scan(const Group &group, T value, Operator combine) {
    T lower = group.shfl_up(inclusive_scan(group, value, combine), 1), none = {};
    return group.thread_rank() == 0 ? none : lower;
}

template <typename Group, typename T> __device__ T inclusive_scan(const Group &group, T value) {
    return inclusive_scan(group, value, plus<T>());
}

template <typename Group, typename T> __device__ T exclusive_scan(const Group &group, T value) {
    return exclusive_scan(group, value, plus<T>());
}

template <unsigned Size, typename Parent, typename T, typename Operator, IS_CALLABLE(Operator)>
__device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operator combine) {
    if constexpr (Size == 32 && details::redux<Operator>::exists)
        return details::redux<Operator>::of(tile.lanes(), value);
    else
        return details::butterfly<Size>(tile.lanes(), value, combine);
}

template <typename T, typename Operator, IS_CALLABLE(Operator)>
__device__ T reduce(const coalesced_group &group, T value, Operator combine) {
    if constexpr (details::redux<Operator>::exists)
        return details::redux<Operator>::of(group.mask, value);
    else if (group.mask == 0xffffffff)
        return details::butterfly<32>(group.mask, value, combine);
    else
        return __shfl_sync(group.mask, inclusive_scan(group, value, combine),
                           31 - __clz(group.mask));
}

} // namespace cooperative_groups
