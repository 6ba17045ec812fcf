/* Texture and surface objects. Each function is its PTX instruction. */
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __texels {

/* What a texel is made of. One of 64 bits counts as two words. */
template <class T> struct part_of { typedef T type; };
#define PART(T, Part) template <> struct part_of<T> { typedef Part type; };
#define VECTORS(stem, Part) PART(stem##1, Part) PART(stem##2, Part) PART(stem##4, Part)
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(float, float)
VECTORS(longlong, unsigned)
VECTORS(ulonglong, unsigned)
PART(long long, unsigned)
PART(unsigned long long, unsigned)

/* Its parts, each in a word of its own. */
template <class T> struct texel {
    typedef typename part_of<T>::type part;
    static constexpr int count = sizeof(T) / sizeof(part);
    static constexpr bool is_float = (part)0.5f != 0;
    static constexpr int kind = is_float ? 0 : (part)-1 < 0 ? 1 : 2; /* its place in KIND */
    static constexpr int form = sizeof(part) / 2 * 3 + count / 2;    /* its place in FORM */

    static __device__ T from(const unsigned *words) {
        T value;
#pragma unroll
        for (int i = 0; i < count; i++)
            ((part *)&value)[i] = is_float ? (part)__uint_as_float(words[i]) : (part)words[i];
        return value;
    }

    static __device__ void split(T value, unsigned *words) {
#pragma unroll
        for (int i = 0; i < count; i++)
            words[i] = is_float ? __float_as_uint(((part *)&value)[i]) : (unsigned)((part *)&value)[i];
    }
};

} // namespace __texels

#define LIST(...) __VA_ARGS__
#define KIND "?f32 s32 u32"(__texels::texel<T>::kind)
#define FORM "?b8 v2.b8 v4.b8 b16 v2.b16 v4.b16 b32 v2.b32 v4.b32"(__texels::texel<T>::form)
#define MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

/* In the text, %0 is the result, %1 its kind and %2 the object. */
#define FETCH(name, parameters, arguments, text, ...)                                              \
    template <class T> __device__ T name(cudaTextureObject_t object, LIST parameters) {            \
        unsigned words[4];                                                                         \
        asm(text : "=r"(words) : KIND, "l"(object), __VA_ARGS__);                                  \
        return __texels::texel<T>::from(words);                                                    \
    }                                                                                              \
    template <class T>                                                                             \
    __device__ void name(T *result, cudaTextureObject_t object, LIST parameters) {                 \
        *result = name<T>(object, LIST arguments);                                                 \
    }

/* A geometry, plain and with a level of detail. */
#define SAMPLE(name, geometry, parameters, arguments, coordinates, ...)                            \
    FETCH(name, parameters, arguments, "tex." geometry ".v4.%1.f32 %0, [%2, " coordinates "];",    \
          __VA_ARGS__)                                                                             \
    FETCH(name##Lod, (LIST parameters, float level), (LIST arguments, level),                      \
          "tex.level." geometry ".v4.%1.f32 %0, [%2, " coordinates "], %[level];", __VA_ARGS__,    \
          [level] "f"(level))

/* The same with gradients of type G too. `d` are their operands, which `gradients` names. */
#define SAMPLE_WITH(G, d, gradients, name, geometry, parameters, arguments, coordinates, ...)      \
    SAMPLE(name, geometry, parameters, arguments, coordinates, __VA_ARGS__)                        \
    FETCH(name##Grad, (LIST parameters, G dx, G dy), (LIST arguments, dx, dy),                     \
          "tex.grad." geometry ".v4.%1.f32 %0, [%2, " coordinates "], " gradients ";",             \
          __VA_ARGS__, LIST d)
#define SAMPLE_1D(...)                                                                             \
    SAMPLE_WITH(float, ([a] "f"(dx), [b] "f"(dy)), "{%[a]}, {%[b]}", __VA_ARGS__)
#define SAMPLE_2D(...)                                                                             \
    SAMPLE_WITH(float2, ([a] "f"(dx.x), [b] "f"(dx.y), [c] "f"(dy.x), [d] "f"(dy.y)),              \
                "{%[a], %[b]}, {%[c], %[d]}", __VA_ARGS__)
#define SAMPLE_3D(...)                                                                             \
    SAMPLE_WITH(float4,                                                                            \
                ([a] "f"(dx.x), [b] "f"(dx.y), [c] "f"(dx.z), [d] "f"(dy.x), [e] "f"(dy.y),        \
                 [f] "f"(dy.z)),                                                                   \
                "{%[a], %[b], %[c], %[c]}, {%[d], %[e], %[f], %[f]}", __VA_ARGS__)

FETCH(tex1Dfetch, (int x), (x), "tex.1d.v4.%1.s32 %0, [%2, {%3}];", "r"(x))
SAMPLE_1D(tex1D, "1d", (float x), (x), "{%3}", "f"(x))
SAMPLE_1D(tex1DLayered, "a1d", (float x, int layer), (x, layer), "{%4, %3}", "f"(x), "r"(layer))
SAMPLE_2D(tex2D, "2d", (float x, float y), (x, y), "{%3, %4}", "f"(x), "f"(y))
SAMPLE_2D(tex2DLayered, "a2d", (float x, float y, int layer), (x, y, layer), "{%5, %3, %4, %4}",
          "f"(x), "f"(y), "r"(layer))
SAMPLE_3D(tex3D, "3d", (float x, float y, float z), (x, y, z), "{%3, %4, %5, %5}", "f"(x), "f"(y),
          "f"(z))
SAMPLE_3D(texCubemap, "cube", (float x, float y, float z), (x, y, z), "{%3, %4, %5, %5}", "f"(x),
          "f"(y), "f"(z))
SAMPLE_3D(texCubemapLayered, "acube", (float x, float y, float z, int layer), (x, y, z, layer),
          "{%6, %3, %4, %5}", "f"(x), "f"(y), "f"(z), "r"(layer))

/* The choice of a component or of a boundary mode changes no cost, so one instruction stands for
 * them all. */
FETCH(tex2Dgather, (float x, float y, int component = 0), (x, y),
      "tld4.r.2d.v4.%1.f32 %0, [%2, {%3, %4}];", "f"(x), "f"(y))

#define SURFACE(name, geometry, parameters, arguments, coordinates, ...)                           \
    template <class T>                                                                             \
    __device__ T name##read(cudaSurfaceObject_t object, LIST parameters, MODE) {                   \
        unsigned words[__texels::texel<T>::count];                                                 \
        asm("suld.b." geometry ".%1.trap %0, [%2, " coordinates "];"                               \
            : "=r"(words) : FORM, "l"(object), __VA_ARGS__);                                       \
        return __texels::texel<T>::from(words);                                                    \
    }                                                                                              \
    template <class T>                                                                             \
    __device__ void name##read(T *result, cudaSurfaceObject_t object, LIST parameters, MODE) {     \
        *result = name##read<T>(object, LIST arguments);                                           \
    }                                                                                              \
    template <class T>                                                                             \
    __device__ void name##write(T value, cudaSurfaceObject_t object, LIST parameters, MODE) {      \
        unsigned words[__texels::texel<T>::count];                                                 \
        __texels::texel<T>::split(value, words);                                                   \
        asm("sust.b." geometry ".%1.trap [%2, " coordinates "], %0;"                               \
            :: "r"(words), FORM, "l"(object), __VA_ARGS__);                                        \
    }

SURFACE(surf1D, "1d", (int x), (x), "{%3}", "r"(x))
SURFACE(surf2D, "2d", (int x, int y), (x, y), "{%3, %4}", "r"(x), "r"(y))
SURFACE(surf3D, "3d", (int x, int y, int z), (x, y, z), "{%3, %4, %5, %5}", "r"(x), "r"(y), "r"(z))
SURFACE(surf1DLayered, "a1d", (int x, int layer), (x, layer), "{%4, %3}", "r"(x), "r"(layer))
#define LAYERED_2D(name)                                                                           \
    SURFACE(name, "a2d", (int x, int y, int layer), (x, y, layer), "{%5, %3, %4, %4}", "r"(x),     \
            "r"(y), "r"(layer))
LAYERED_2D(surf2DLayered)
LAYERED_2D(surfCubemap)
LAYERED_2D(surfCubemapLayered)
