/* Tensor maps, textures and clusters from the host code. Each launch is worked out by hand. */
#include "tests/input/kernel/from_source/sources.h"

#define ENCODE(function)                                                                           \
    "CUtensorMap make(float *a, int rows) { CUtensorMap m;\n"                                      \
    "uint64_t shape[] = {64, (uint64_t)rows}, strides[] = {256};\n"                                \
    "uint32_t box[] = {32, 8}, steps[] = {1, 1};\n" function                                       \
    "(&m, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, a, shape, strides, box, steps,\n"                    \
    "CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,\n"                                 \
    "CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE); return m; }\n"
#define DIRECTLY ENCODE("cuTensorMapEncodeTiled")
#define MAP(buffer)                                                                                \
    "tensor_map(" buffer ", type=f32, shape=64x64, box=8x32, swizzle=128, l2_promotion=128)"
#define TEXTURE_KERNEL "__global__ void k(cudaTextureObject_t t) {}\n" MAIN_WITH_BUFFERS
#define DESCRIPTIONS "cudaResourceDesc r = {}; cudaTextureDesc d; memset(&d, 0, sizeof d);\n"
#define CREATE                                                                                     \
    "cudaTextureObject_t t; cudaCreateTextureObject(&t, &r, &d, NULL); k<<<1, 32>>>(t); }"

static const struct {
    const char *text, *flags;
} lowered[] = {
    {DIRECTLY "__global__ void k(const __grid_constant__ CUtensorMap m) {}\n" MAIN_WITH_BUFFERS
              "CUtensorMap m = make(a, n / 64); for (int i = 0; i < 3; i++) k<<<1, 32>>>(m); }",
     "--arg 'm=" MAP("f32:4096") "'"},
    {"PFN_cuTensorMapEncodeTiled_v12000 find() { void *f;\n"
     "cudaDriverEntryPointQueryResult status;\n"
     "cudaGetDriverEntryPoint(\"cuTensorMapEncodeTiled\", &f, cudaEnableDefault, &status);\n"
     "assert(status == cudaDriverEntryPointSuccess);\n"
     "return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(f); }\n" ENCODE(
         "find()") "__global__ void k(CUtensorMap m, float *same) {}\n" MAIN_WITH_BUFFERS
                   "k<<<1, 32>>>(make(a, 64), a); }",
     "--buffer a=f32:4096 --arg 'm=" MAP("a") "' --arg same=a"},
    /* A kernel leaves its maps as they are, so both launches are one. */
    {DIRECTLY "__global__ void k(CUtensorMap *maps) {}\n" MAIN_WITH_BUFFERS
              "CUtensorMap both[] = {make(a, 64), make(b, 64)}, *d; cudaMalloc(&d, sizeof both);\n"
              "cudaMemcpy(d, both, sizeof both, cudaMemcpyHostToDevice);\n"
              "for (int i = 0; i < 2; i++) k<<<1, 32>>>(d); }",
     "--arg 'maps=u8:256:zero with {@0=" MAP("f32:4096") ", @128=" MAP("f32:4096") "}'"},
    {"__global__ void k(float **rows) {}\n" MAIN_WITH_BUFFERS
     "float *rows[] = {a, a + 8, b}, **d; cudaMalloc(&d, sizeof rows);\n"
     "cudaMemcpy(d, rows, sizeof rows, cudaMemcpyHostToDevice); k<<<1, 32>>>(d); }",
     "--buffer a=f32:4096 --arg 'rows=u8:24:zero with {@0=a, @8=a+8, @16=f32:4096}'"},
    {TEXTURE_KERNEL DESCRIPTIONS "r.resType = cudaResourceTypeLinear; r.res.linear.devPtr = a;\n"
                                 "r.res.linear.desc = cudaCreateChannelDesc<float4>(); "
                                 "r.res.linear.sizeInBytes = n * 4;\n" CREATE,
     "--arg 't=texture(f32:4096, type=float4, shape=1024)'"},
    {TEXTURE_KERNEL DESCRIPTIONS
     "r.resType = cudaResourceTypePitch2D; auto &p = r.res.pitch2D;\n"
     "cudaMallocPitch(&p.devPtr, &p.pitchInBytes, 100, 10); p.width = 100; p.height = 10;\n"
     "p.desc = cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindUnsigned);\n"
     "d.readMode = cudaReadModeNormalizedFloat; d.filterMode = cudaFilterModeLinear;\n" CREATE,
     "--arg 't=texture(u8:5120, type=u8, shape=10x100, pitch=512, filter=linear, "
     "read=normalized)'"},
    {TEXTURE_KERNEL DESCRIPTIONS
     "auto format = cudaCreateChannelDesc<float>();\n"
     "cudaMallocArray(&r.res.array.array, &format, 64, 32);\n"
     "cudaMemcpy2DToArray(r.res.array.array, 0, 0, a, 256, 256, 32, cudaMemcpyDeviceToDevice);\n"
     "d.normalizedCoords = 1; d.addressMode[1] = cudaAddressModeBorder;\n" CREATE,
     "--arg 't=texture(f32:2048, type=f32, shape=32x64, address=border/wrap, "
     "coordinates=normalized)'"},
    {TEXTURE_KERNEL DESCRIPTIONS
     "auto format = cudaCreateChannelDesc<int>();\n"
     "cudaMalloc3DArray(&r.res.array.array, &format, make_cudaExtent(16, 0, 3), "
     "cudaArrayLayered);\n"
     "cudaSurfaceObject_t s; cudaCreateSurfaceObject(&s, &r); k<<<1, 32>>>(s); }",
     "--arg 't=texture(i32:48, type=i32, shape=3x16, layout=layered)'"},
    {"__global__ void k(cudaTextureObject_t t) {}\nvoid run(cudaTextureObject_t t) { k<<<1, "
     "32>>>(t); }",
     "--arg t=1"},
    {"__global__ void k(int n) {}\nint main() { cudaLaunchAttribute at[2];\n"
     "at[0].id = cudaLaunchAttributePriority; at[0].val.priority = 1;\n"
     "at[1].id = cudaLaunchAttributeClusterDimension; at[1].val.clusterDim = {2, 2, 1};\n"
     "cudaLaunchConfig_t c = {dim3(4, 4), 32}; c.attrs = at; c.numAttrs = 2;\n"
     "cudaLaunchKernelEx(&c, k, 5); }",
     "--cluster 2,2 --arg n=5"},
    {"__global__ void k() {}\nstruct Tiles { char flag; alignas(128) float a[8]; };\n"
     "int main() { k<<<1, 32, sizeof(Tiles)>>>(); }",
     "--dynamic-smem 256"},
    {"__global__ void k(int n) {}\n"
     "namespace a { int size() { return 1; } void run() {} } using a::run;\n"
     "namespace b { int size() { return 2; } void go() { k<<<1, 32>>>(size()); } }\n"
     "int main() { b::go(); }",
     "--arg n=2"}};

START_TEST(launch_is_that_of_its_flags) {
    const json_t *read = answer_of(ANALYZE(lowered[_i].text, "--json"));
    const char *flags = strstr(gm_get_text(read, "launch.flags"), "--block 32 ");
    ck_assert_str_eq(flags + strlen("--block 32 "), lowered[_i].flags);
    ck_assert_uint_le(gm_get_count(read, "launches"), 1);
}

START_TEST(a_map_in_a_symbol_is_passed_on) {
    const json_t *read = answer_of(ANALYZE(
        DIRECTLY "__constant__ CUtensorMap tiles;\n"
                 "__global__ void k(long *out) { *out = *(long *)&tiles; }\n" MAIN_WITH_BUFFERS
                 "CUtensorMap m = make(a, 64); cudaMemcpyToSymbol(tiles, &m, sizeof m);\n"
                 "k<<<1, 32>>>((long *)b); }",
        "--json"));
    assert_contains(gm_get_text(read, "launch.flags"),
                    "--symbol 'tiles=u8:128:zero with {@0=" MAP("f32:4096") "}'");
}

START_TEST(what_a_map_lacks_is_asked_for) {
    const char *kernel = DIRECTLY "__global__ void k(CUtensorMap m) {}\n";
    run open = ANALYZE(
        gm_format(test_task(), "%svoid run(float *a, int h) { k<<<1, 32>>>(make(a, h)); }", kernel),
        "--json");
    assert_contains(open.err, "--set h=NUMBER");
    run given = ANALYZE(
        gm_format(test_task(), "%svoid run(CUtensorMap m) { k<<<1, 32>>>(m); }", kernel), "--json");
    assert_contains(given.err, "--arg 'm=tensor_map(TYPE:COUNT, shape=");
}

/* For plain sm_90 this kernel is empty. */
START_TEST(a_header_gets_the_target_that_it_tests_for) {
    require_tool("nvcc");
    write_file("hopper.h", "__global__ void k(int *out) {\n#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n"
                           "out[threadIdx.x] = 1;\n#endif\n}\n");
    const json_t *answer =
        answer_of(GPUMODEL("analyze", write_file("app.cu", "#include \"hopper.h\"\n"), "--json",
                           "--grid=1", "--block=32", "--regs=16", "--arg=i32:32"));
    assert_number(answer, "global.store.sectors", 4);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_header_gets_the_target_that_it_tests_for);
    tcase_add_loop_test(tests, launch_is_that_of_its_flags, 0, GM_COUNT(lowered));
    tcase_add_test(tests, a_map_in_a_symbol_is_passed_on);
    tcase_add_test(tests, what_a_map_lacks_is_asked_for);
}
