/* Arithmetic on the two halves or four bytes of a word, as PTX's video instructions. */
#define SIMD(name, instruction)                                                                    \
    __device__ unsigned name(unsigned a, unsigned b) {                                             \
        unsigned result;                                                                           \
        asm(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(0));               \
        return result;                                                                             \
    }

/* A comparison gives 1 in each part where it holds, or else all ones. */
#define COMPARISON(name, n, ones, types, relation)                                                 \
    SIMD(__vset##name##n, "vset" #n types "." #relation)                                           \
    __device__ unsigned __vcmp##name##n(unsigned a, unsigned b) {                                  \
        return __vset##name##n(a, b) * ones;                                                       \
    }

#define WITH_SIGN(s, type, n, ones)                                                                \
    SIMD(__vabsdiff##s##n, "vabsdiff" #n ".u32" type type)                                         \
    SIMD(__vsad##s##n, "vabsdiff" #n ".u32" type type ".add")                                      \
    SIMD(__vavg##s##n, "vavrg" #n type type type)                                                  \
    SIMD(__vmin##s##n, "vmin" #n type type type)                                                   \
    SIMD(__vmax##s##n, "vmax" #n type type type)                                                   \
    COMPARISON(lt##s, n, ones, type type, lt)                                                      \
    COMPARISON(le##s, n, ones, type type, le)                                                      \
    COMPARISON(gt##s, n, ones, type type, gt)                                                      \
    COMPARISON(ge##s, n, ones, type type, ge)

#define IN_PARTS(n, ones)                                                                          \
    SIMD(__vadd##n, "vadd" #n ".u32.u32.u32")                                                      \
    SIMD(__vsub##n, "vsub" #n ".u32.u32.u32")                                                      \
    SIMD(__vaddss##n, "vadd" #n ".s32.s32.s32.sat")                                                \
    SIMD(__vaddus##n, "vadd" #n ".u32.u32.u32.sat")                                                \
    SIMD(__vsubss##n, "vsub" #n ".s32.s32.s32.sat")                                                \
    SIMD(__vsubus##n, "vsub" #n ".u32.u32.u32.sat")                                                \
    COMPARISON(eq, n, ones, ".u32.u32", eq)                                                        \
    COMPARISON(ne, n, ones, ".u32.u32", ne)                                                        \
    WITH_SIGN(s, ".s32", n, ones)                                                                  \
    WITH_SIGN(u, ".u32", n, ones)                                                                  \
    __device__ unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }                          \
    __device__ unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); }

IN_PARTS(2, 0xffffU)
IN_PARTS(4, 0xffU)
