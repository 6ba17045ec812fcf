/* What textures and surfaces touch, and the values that they give. */
#include "tests/model/exec/hopper.h"

static const gm_analysis *analysis_with(const char *texture, const char *body) {
    return analysis_of(
        hopper_kernel("cudaTextureObject_t image, volatile unsigned *out", body,
                      LAUNCH(.grid = "1", .block = "32", .args = WORDS(texture, "u32:65536"))),
        false);
}

#define LINEAR "texture(f32:4096:iota, shape=4096)"
#define IMAGE(rest) "texture(f32:4096:iota, shape=64x64, " rest ")"

/* The wavefronts are those of tests/reference/probes/textures.jsonl. */
static const struct {
    const char *texture, *read;
    double sectors, wavefronts;
} reads[] = {
    {LINEAR, "tex1Dfetch<float>(image, t)", 4, 4},
    {LINEAR, "tex1Dfetch<float>(image, 4 * t)", 16, 8},
    {LINEAR, "tex1Dfetch<float>(image, 64 * t)", 32, 32},
    {IMAGE("memory=pitched"), "tex2D<float>(image, t, 0)", 4, 8},
    {IMAGE("memory=pitched"), "tex2D<float>(image, 0, t)", 32, 8},
    /* A sector of an array is four floats of two rows. */
    {IMAGE("memory=array"), "tex2D<float>(image, t, 0)", 8, 8},
    {IMAGE("memory=array"), "tex2D<float>(image, 0, t)", 16, 8},
    {IMAGE("memory=array"), "tex2D<float>(image, t % 8, t / 8)", 4, 8},
    {IMAGE("memory=array"), "tex2D<float>(image, t % 16 * 4, 0)", 16, 16},
    {IMAGE("memory=array, filter=linear"), "tex2D<float>(image, t + 0.75f, 1.75f)", 2 * 9, 8},
    {IMAGE("memory=array, address=clamp"), "tex2D<float>(image, t - 100, 0)", 1, 8},
    {IMAGE("memory=array"), "surf2Dread<float>(image, 4 * t, 0)", 8, 4},
    {IMAGE("memory=array"), "surf2Dread<float>(image, 4 * t + 4, 0)", 9, 8},
};

START_TEST(a_read_touches_its_texels) {
    const gm_analysis *analysis =
        analysis_with(reads[_i].texture, gm_format(test_task(), "out[t] = %s;", reads[_i].read));
    ck_assert_double_eq(analysis->counters.texture_load.sectors, reads[_i].sectors);
    ck_assert_double_eq(analysis->counters.global_load.sectors, 0);
    GM_EACH (const gm_site, site, analysis->sites)
        if (site->kind == GM_SITE_TEXTURE)
            ck_assert_double_eq(site->counts.wavefronts, reads[_i].wavefronts);
}
END_TEST

/* The image holds 64 * row + column. */
static const struct {
    const char *texture, *read;
    double value;
} values[] = {
    {LINEAR, "tex1Dfetch<float>(image, 70)", 70},
    {LINEAR, "tex1Dfetch<float>(image, 5000)", 0},
    {IMAGE("memory=array"), "tex2D<float>(image, 5.9f, 3.1f)", 197},
    {IMAGE("memory=pitched, address=clamp"), "tex2D<float>(image, 70, -4)", 63},
    {IMAGE("address=border"), "tex2D<float>(image, 70, 1)", 0},
    {IMAGE("filter=linear"), "tex2D<float>(image, 5.5f, 3.75f)", 197 + 16},
    {IMAGE("coordinates=normalized, address=wrap"), "tex2D<float>(image, 1.25f, -0.75f)", 1040},
    {IMAGE("coordinates=normalized, address=mirror"), "tex2D<float>(image, 1.26f, 0)", 47},
    {IMAGE("memory=array"), "tex2Dgather<float4>(image, 5.75f, 3.75f).y", 4 * 64 + 6},
    {"texture(u8:4096:iota, shape=64x64, read=normalized)", "256 * tex2D<float>(image, 51, 0)", 51},
    {"texture(f32:4096:iota, shape=4x32x32)", "tex3D<float>(image, 3, 2, 1)", 1024 + 64 + 3},
    /* Face 3 lies towards -y, with x across and -z down. */
    {"texture(f32:384:iota, shape=6x8x8, layout=cubemap)",
     "texCubemap<float>(image, 1.2f, -2, 0.2f)", 3 * 64 + 3 * 8 + 6},
    {IMAGE("memory=array"), "(surf2Dwrite(9.0f, image, 8, 1), surf2Dread<float>(image, 8, 1))", 9},
};

START_TEST(a_value_decides_a_loop) {
    const char *body = gm_format(test_task(), "int n = %s; for (int i = 0; i < n; i++) out[i] = 1;",
                                 values[_i].read);
    assert_within(analysis_with(values[_i].texture, body)->counters.global_store.requests,
                  values[_i].value, 1e-9);
}
END_TEST

START_TEST(a_handle_that_names_no_texture_gives_a_floor) {
    const gm_analysis *analysis =
        analysis_with(IMAGE("memory=array"), "out[t] = tex2D<float>(image + 9, t, 0);");
    ck_assert(gm_is_floor(analysis));
    assert_contains(analysis->omissions.items[0].what, "texture");
}
END_TEST

START_TEST(a_surface_indexed_by_elements_is_misaligned) {
    const gm_error *error = fault_of(
        hopper_kernel("cudaSurfaceObject_t image", "surf2Dwrite(1.0f, image, t, 0);",
                      LAUNCH(.grid = "1", .block = "32", .args = WORDS(IMAGE("memory=array")))));
    assert_contains(error->message, "thread 1 of block 0 writes 4 bytes at byte 1");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_surface_indexed_by_elements_is_misaligned);
    tcase_add_loop_test(tests, a_read_touches_its_texels, 0, GM_COUNT(reads));
    tcase_add_loop_test(tests, a_value_decides_a_loop, 0, GM_COUNT(values));
    tcase_add_test(tests, a_handle_that_names_no_texture_gives_a_floor);
}
