/* 8-bit floats. Each conversion is one cvt of a pair that saturates, as from sm_89 on. What the
 * toolkit gives as the raw bits of a half is here that half. */
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__device__ __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 pair, __nv_saturation_t,
                                                         __nv_fp8_interpretation_t format) {
    unsigned short bits;
    if (format == __NV_E4M3)
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(pair.y), "f"(pair.x));
    else
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bits) : "f"(pair.y), "f"(pair.x));
    return bits;
}

__device__ __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                    __nv_fp8_interpretation_t format) {
    return __nv_cvt_float2_to_fp8x2(make_float2(value, 0), saturation, format);
}

__device__ __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(half value, __nv_saturation_t saturation,
                                                      __nv_fp8_interpretation_t format) {
    return __nv_cvt_float_to_fp8(value, saturation, format);
}

__device__ half2 __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                            __nv_fp8_interpretation_t format) {
    half2 pair;
    if (format == __NV_E4M3)
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(bits));
    else
        asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"(bits));
    return pair;
}

__device__ half __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
    return __nv_cvt_fp8x2_to_halfraw2(bits, format).x;
}

#define FORMAT(suffix, format)                                                                     \
    struct __nv_fp8_##suffix {                                                                     \
        __nv_fp8_storage_t __x;                                                                    \
        __nv_fp8_##suffix() = default;                                                             \
        __device__ __nv_fp8_##suffix(float value)                                                  \
            : __x(__nv_cvt_float_to_fp8(value, __NV_SATFINITE, format)) {}                         \
        __device__ operator half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }          \
        __device__ operator float() const { return __nv_cvt_fp8_to_halfraw(__x, format); }         \
    };                                                                                             \
    struct __nv_fp8x2_##suffix {                                                                   \
        __nv_fp8x2_storage_t __x;                                                                  \
        __nv_fp8x2_##suffix() = default;                                                           \
        __device__ __nv_fp8x2_##suffix(float2 pair)                                                \
            : __x(__nv_cvt_float2_to_fp8x2(pair, __NV_SATFINITE, format)) {}                       \
        __device__ operator half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }      \
        __device__ operator float2() const {                                                       \
            return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                        \
        }                                                                                          \
    };
FORMAT(e4m3, __NV_E4M3)
FORMAT(e5m2, __NV_E5M2)
