/* Each function on a texture or a surface is its PTX instruction. */
#include "tests/front/cudac/run.h"

#define IMAGE "texture(f32:4096, shape=64x64)"

static const struct {
    const char *use, *object;
    const char *left_out; /* the instruction, where it is not modelled */
} uses[] = {
    {"x = tex1Dfetch<int>(t, i)", "texture(i32:64, shape=64)"},
    {"tex1D(&x, t, x)", "texture(f32:64, shape=64)"},
    {"x = tex2D<uchar4>(t, i, 0).w", IMAGE},
    {"x = tex2DLayered<float>(t, x, 0, 1)", "texture(f32:4096, shape=2x32x64)"},
    {"x = tex2Dgather<float4>(t, x, 0).z", IMAGE},
    {"surf2Dread(&x, t, 4 * i, 0, cudaBoundaryModeClamp)", IMAGE},
    {"x = surf1Dread<ushort2>(t, 4 * i).y", "texture(u32:64, shape=64)"},
    {"surf3Dwrite(make_uchar4(i, 0, 0, 0), t, 4 * i, 0, 0)", "texture(u32:4096, shape=2x32x64)"},
    {"x = tex2DLod<float4>(t, x, x, 1).y", IMAGE, "tex.level.2d.v4.f32.f32"},
    {"x = tex2DGrad<short>(t, x, x, float2{}, float2{})", IMAGE, "tex.grad.2d.v4.s32.f32"},
    {"x = tex3DGrad<float>(t, x, x, x, float4{}, float4{})", IMAGE, "tex.grad.3d.v4.f32.f32"},
    {"x = texCubemap<float>(t, x - 16, 0, 16)", "texture(f32:6144, shape=6x32x32, layout=cubemap)"},
    {"x = texCubemapLayered<float>(t, x, x, 1, 0)", IMAGE, "tex.acube.v4.f32.f32"},
};

START_TEST(a_use_moves_its_texels_or_is_named) {
    const char *text = gm_format(test_task(),
                                 "__global__ void k(int *ids, cudaTextureObject_t t) {"
                                 "int i = threadIdx.x; float x = i; %s; ids[i] = x; }",
                                 uses[_i].use);
    gm_kernel_options options = {sizeof options, "builtin"};
    gm_launch_options launch = {sizeof launch, .grid = "1", .block = "32",
                                .args = (const char *const[]){"i32:32", uses[_i].object, NULL}};
    const outcome *ran = run_text("k.cu", text, &options, &launch);
    double sectors = figure(ran, "l2.read_sectors") + figure(ran, "l2.write_sectors");
    ck_assert_pstr_eq(gm_result_text(ran->result, "unmodelled[0].instruction"), uses[_i].left_out);
    /* Four are those of `ids`, and 32 texels in a row take four more. */
    if (!uses[_i].left_out)
        ck_assert_double_ge(sectors, 4 + 4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_use_moves_its_texels_or_is_named, 0, GM_COUNT(uses));
}
