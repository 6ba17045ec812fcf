/* Warp matrix functions: each is the PTX instruction of its name, on a fragment's words. */
namespace nvcuda {
namespace wmma {

struct matrix_a { static constexpr int index = 0; };
struct matrix_b { static constexpr int index = 1; };
struct accumulator { static constexpr int index = 2; };
struct row_major { static constexpr int index = 0; };
struct col_major { static constexpr int index = 1; };
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32 {};
} // namespace precision

/* An element's place in TYPE, and how it is stored. */
template <typename T> struct element_traits;
#define ELEMENT(T, place, Stored)                                                                  \
    template <> struct element_traits<T> {                                                         \
        static constexpr int index = place;                                                        \
        typedef Stored stored;                                                                     \
    };
ELEMENT(half, 0, half)
ELEMENT(nv_bfloat16, 1, nv_bfloat16)
ELEMENT(precision::tf32, 2, float)
ELEMENT(float, 3, float)
ELEMENT(double, 4, double)
ELEMENT(signed char, 5, signed char)
ELEMENT(unsigned char, 6, unsigned char)
ELEMENT(int, 7, int)

#define TYPE(T) "?f16 bf16 tf32 f32 f64 s8 u8 s32"(element_traits<T>::index)
#define LAYOUT(index) "?row col"(index)
#define SHAPE "n"(M), "n"(N), "n"(K)
#define MEMORY(pointer, stride)                                                                    \
    "? .global .shared"($space_of(pointer)), "l"($address_in_space(pointer)), "r"(stride)

/* The lanes share a matrix evenly, but an operand of halves always has 16 in each. */
template <typename Use, int M, int N, int K, typename T, typename Layout = void> struct fragment {
    typedef T element_type;
    typedef typename element_traits<T>::stored storage_element_type;
    static constexpr int num_elements = Use::index == 2                 ? M * N / 32
                                        : element_traits<T>::index == 0 ? 16
                                        : (Use::index == 0 ? M : N) * K / 32;
    static constexpr int num_storage_elements = num_elements;
    alignas(8) storage_element_type x[num_elements];
};

template <typename Use, int M, int N, int K, typename T, typename Layout, typename Value>
__device__ void fill_fragment(fragment<Use, M, N, K, T, Layout> &to, Value given) {
    typedef typename element_traits<T>::stored stored;
    stored value = given;
    if constexpr (sizeof(stored) == 2) {
        unsigned word = *(unsigned short *)&value * 0x10001U;
#pragma unroll
        for (int i = 0; i < sizeof(to.x) / sizeof(word); i++)
            ((unsigned *)to.x)[i] = word;
    } else {
#pragma unroll
        for (int i = 0; i < sizeof(to.x) / sizeof(stored); i++)
            to.x[i] = value;
    }
}

#define LOAD(use, layout)                                                                          \
    asm("wmma.load.%1.sync.aligned.%2.m%3n%4k%5%7.%6 %0, [%8], %9;"                                \
        : "=r"(to.x)                                                                               \
        : "?a b c"(use), LAYOUT(layout), SHAPE, TYPE(T), MEMORY(from, stride))
#define STORE(layout)                                                                              \
    asm("wmma.store.d.sync.aligned.%1.m%2n%3k%4%6.%5 [%7], %0, %8;"                                \
        :                                                                                          \
        : "r"(from.x), LAYOUT(layout), SHAPE, TYPE(T), MEMORY(to, stride))

template <typename Use, int M, int N, int K, typename T, typename Layout>
__device__ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &to, const void *from,
                                 unsigned stride) {
    LOAD(Use::index, Layout::index);
}

template <int M, int N, int K, typename T>
__device__ void load_matrix_sync(fragment<accumulator, M, N, K, T> &to, const void *from,
                                 unsigned stride, layout_t layout) {
    if (layout == mem_row_major)
        LOAD(2, 0);
    else
        LOAD(2, 1);
}

template <int M, int N, int K, typename T>
__device__ void store_matrix_sync(void *to, const fragment<accumulator, M, N, K, T> &from,
                                  unsigned stride, layout_t layout) {
    if (layout == mem_row_major)
        STORE(0);
    else
        STORE(1);
}

#define MULTIPLY(types)                                                                            \
    asm("wmma.mma.sync.aligned.%4.%5.m%6n%7k%8." types " %0, %1, %2, %3;"                          \
        : "=r"(d.x)                                                                                \
        : "r"(a.x), "r"(b.x), "r"(c.x), LAYOUT(LayoutA::index), LAYOUT(LayoutB::index), SHAPE,     \
          TYPE(D), TYPE(T), TYPE(C))

template <int M, int N, int K, typename D, typename T, typename LayoutA, typename LayoutB,
          typename C>
__device__ void mma_sync(fragment<accumulator, M, N, K, D> &d,
                         const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                         const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                         const fragment<accumulator, M, N, K, C> &c, bool saturates = false) {
    if constexpr (element_traits<T>::index == 0)
        MULTIPLY("%9.%11");
    else
        MULTIPLY("%9.%10.%10.%11");
}

__device__ float __float_to_tf32(float value) {
    asm("cvt.rna.tf32.f32 %0, %0;" : "+f"(value));
    return value;
}

} // namespace wmma
} // namespace nvcuda
