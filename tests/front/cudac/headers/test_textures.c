/* Textures and surfaces give a floor that names their PTX instruction. */
#include "tests/front/cudac/run.h"

static const char *const uses[][2] = {
    {"x = tex1Dfetch<int>(t, i)", "tex.1d.v4.s32.s32"},
    {"tex1D(&x, t, x)", "tex.1d.v4.f32.f32"},
    {"x = tex2D<uchar4>(t, i, 0).w", "tex.2d.v4.u32.f32"},
    {"x = tex2DLod<float4>(t, x, x, 1).y", "tex.level.2d.v4.f32.f32"},
    {"x = tex2DGrad<short>(t, x, x, float2{}, float2{})", "tex.grad.2d.v4.s32.f32"},
    {"x = tex2DLayered<float>(t, x, x, i)", "tex.a2d.v4.f32.f32"},
    {"x = tex3DGrad<float>(t, x, x, x, float4{}, float4{})", "tex.grad.3d.v4.f32.f32"},
    {"x = texCubemap<float>(t, x, x, 1)", "tex.cube.v4.f32.f32"},
    {"x = tex2Dgather<float4>(t, x, x).z", "tld4.r.2d.v4.f32.f32"},
    {"surf2Dread(&x, t, 4 * i, 0, cudaBoundaryModeClamp)", "suld.b.2d.b32"},
    {"x = surf1Dread<ushort2>(t, 4 * i).y", "suld.b.1d.v2.b16"},
    {"surf3Dwrite(make_uchar4(i, 0, 0, 0), t, 4 * i, 0, 0)", "sust.b.3d.v4.b8"},
};

START_TEST(a_use_is_named_and_the_rest_is_counted) {
    const outcome *ran = run_file(gm_format(
        test_task(),
        "__global__ void k(int *ids) { cudaTextureObject_t t = 1; int i = threadIdx.x; float x = i;"
        "%s; ids[i] = x; }",
        uses[_i][0]));
    ck_assert_double_eq(figure(ran, "global.store.sectors"), 4);
    assert_contains(gm_result_text(ran->result, "unmodelled[0].instruction"), uses[_i][1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_use_is_named_and_the_rest_is_counted, 0, GM_COUNT(uses));
}
