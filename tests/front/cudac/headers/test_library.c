/* What the reader's own headers and intrinsics compute, by their documented meaning. */
#include "tests/front/cudac/run.h"

#define GROUPS "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
#define TILE(size) "auto tile = cg::tiled_partition<" #size ">(cg::this_thread_block());"
/* Lanes 0, 3, 6 and so on are 11, and the others 21. */
#define THIRDS                                                                                     \
    "auto some = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), lane % 3 " \
    "== 0);"

static const struct {
    const char *before, *fact;
} facts[] = {
    {"cg::thread_block block = cg::this_thread_block(); block.sync();",
     "block.thread_rank() == lane && block.size() == 32 && block.group_index().x == 0 && "
     "cg::this_grid().thread_rank() == lane"},
    {TILE(8), "tile.thread_rank() == lane % 8 && tile.meta_group_rank() == lane / 8 && "
              "tile.meta_group_size() == 4"},
    {TILE(8) "int2 two = tile.shfl(int2{lane, -lane}, 2); int down = tile.shfl_down(lane, 3);",
     "two.y == -(lane / 8 * 8 + 2) && down == lane + (lane % 8 < 5 ? 3 : 0)"},
    {TILE(4) "int bits = tile.ballot(lane % 5 == 0), all = tile.all(lane < 6);",
     "bits == (0x42108421 >> lane / 4 * 4 & 15) && all == (lane < 4)"},
    {TILE(32) "int sum = cg::reduce(tile, lane, cg::plus<int>());"
              "float most = cg::reduce(tile, lane * 0.5f, cg::greater<float>());",
     "sum == 496 && most == 15.5f"},
    {TILE(16) "int least = cg::reduce(tile, lane, [](int a, int b) { return min(a, b); });",
     "least == lane / 16 * 16"},
    {TILE(32) "int to = cg::inclusive_scan(tile, lane), before = cg::exclusive_scan(tile, 2);",
     "to == lane * (lane + 1) / 2 && before == 2 * lane"},
    {"cg::thread_group group = cg::tiled_partition(cg::this_thread_block(), 4 + zero);"
     "group.sync(); auto pair = cg::tiled_partition(group, 2);",
     "group.size() == 4 && group.thread_rank() == lane % 4 && pair.thread_rank() == lane % 2"},
    {"int rank = -1, next = 0; if (lane % 2) { auto odd = cg::coalesced_threads();"
     "rank = odd.thread_rank(); next = odd.shfl_down(lane, 1); }",
     "lane % 2 ? rank == lane / 2 && next == min(lane + 2, 31) : rank < 0"},
    {THIRDS
     "float count = cg::reduce(some, 1.f, cg::plus<float>()); int second = some.shfl(lane, 1);",
     "count == (lane % 3 ? 21 : 11) && second == (lane % 3 ? 2 : 3)"},
    {"auto same = cg::labeled_partition(cg::coalesced_threads(), lane % 4);"
     "unsigned bits = same.ballot(lane >= 16);",
     "same.thread_rank() == lane / 4 && same.meta_group_rank() == lane % 4 && bits == 0xf0"},
    {"__shared__ int s[64]; auto block = cg::this_thread_block();"
     "cg::memcpy_async(block, s, ids + 5, sizeof s); cg::wait(block);",
     "s[63 - lane] == 68 - lane"},
    {"__shared__ int2 s[32]; __pipeline_memcpy_async(s + lane, ids + 2 * lane, 8, 4);"
     "__pipeline_commit(); __pipeline_wait_prior(0);",
     "s[lane].x == 2 * lane && s[lane].y == 0"},
    {"using namespace nvcuda::wmma; fragment<accumulator, 16, 16, 16, half> c;"
     "fragment<matrix_a, 32, 8, 16, nv_bfloat16, row_major> a; fill_fragment(c, lane);",
     "c.num_elements == 8 && a.num_elements == 16 && float(c.x[7]) == lane && "
     "__float_to_tf32(1.f + 0x1p-11f) == 1.f + 0x1p-10f"},
    {"__nv_fp8_e4m3 big(1000.f + lane); __nv_fp8_e5m2 one(1.1f + zero);",
     "float(big) == 448 && one.__x == 0x3c"},
    {"unsigned a = 0x01ff8005 + zero;",
     "__vadd4(a, 0x01010101) == 0x02008106 && __vsubss4(a, 0x01010101) == 0x00fe8004 && "
     "__vcmpgtu4(a, 0x04040404) == 0x00ffffff && __vsadu2(a, 0) == 0x8204"},
    {"short two[2]; memset(two, 1, sizeof two); memcpy(two, ids + lane, 2);",
     "two[0] == lane && two[1] == 0x101"},
    {"half2 a = __floats2half2_rn(lane, 7), b = __high2half2(a);",
     "float(__hlt2(a, b).x) == (lane < 7) && __hbeq2(a, b) == (lane == 7) && "
     "__hge2_mask(a, b) == (lane < 7 ? 0xffff0000 : ~0U)"},
    {"int e, tiny; float m = frexpf(-3.f * (1 << lane % 8), &e); double d = frexp(0x1p-1030 + "
     "zero, &tiny);",
     "m == -0.75f && e == lane % 8 + 2 && d == 0.5 && tiny == -1029 && ilogbf(m) == -1"},
    /* The mean of 3200 uniform numbers has a standard deviation of 0.005. */
    {"curandState state; curand_init(7, lane, 0, &state); float sum = 0;"
     "for (int i = 0; i < 100; i++) sum += curand_uniform(&state);" TILE(
         32) "float mean = cg::reduce(tile, sum, cg::plus<float>()) / 3200, other = "
             "tile.shfl_xor(sum, 1);",
     "sizeof state == 48 && fabsf(mean - 0.5f) < 0.02f && sum != other"},
    {"cuComplex q = cuCdivf(make_cuComplex(-5, 10 + zero), make_cuComplex(3, 4));",
     "fabsf(q.x - 1) + fabsf(q.y - 2) < 1e-5f && std::clamp(lane, 3, 5) == min(max(lane, 3), 5)"},
};

START_TEST(a_fact_holds) {
    assert_fact(GROUPS, facts[_i].before, facts[_i].fact);
}

static const outcome *run_statements(const char *body) {
    return run_file(gm_format(test_task(), GROUPS "__global__ void k(int *ids) {\n%s\n}", body));
}

START_TEST(only_what_is_not_modelled_gives_a_floor) {
    const char *seeds = "curandState s; curand_init(1, 2, 3, &s);";
    ck_assert_double_eq(figure(run_statements(seeds), "time.lower_bound"), 1);
    const char *bodies[] = {"cg::this_grid().sync();",
                            "cg::thread_group all = cg::this_grid(); all.sync();",
                            "cg::thread_group all = cg::this_cluster(); all.sync();",
                            "cg::thread_group all = cg::this_thread_block(); all.sync();"};
    for (size_t i = 0; i < GM_COUNT(bodies); i++)
        ck_assert_double_eq(figure(run_statements(bodies[i]), "time.lower_bound"), 0);
}

START_TEST(a_tile_of_several_warps_needs_a_compiler) {
    const outcome *ran = run_statements(TILE(64) "\ntile.sync();");
    ck_assert_int_eq(ran->error.status, GM_UNAVAILABLE);
    assert_contains(ran->error.message, "a tile of several warps");
    ck_assert_uint_eq(ran->error.line, 5);
}

START_TEST(sites_are_on_the_users_lines) {
    const outcome *ran = run_statements("using namespace nvcuda::wmma;\n"
                                        "fragment<accumulator, 16, 16, 16, int> c;\n"
                                        "load_matrix_sync(c, ids, 16, mem_row_major);\n"
                                        "store_matrix_sync(ids + 256, c, 16, mem_row_major);");
    ck_assert_double_eq(figure(ran, "sites[0].line") + figure(ran, "sites[1].line"), 6 + 7);
    ck_assert_str_eq(gm_result_text(ran->result, "sites[0].file"), "k.cu");
    ck_assert_double_eq(figure(ran, "global.load.sectors"), 16 * 16 * 4 / 32.0);
}

START_TEST(the_users_macros_do_not_reach_the_headers) {
    assert_fact("#define Size 3\n#define mask 0\n#define T int\n" GROUPS "const int OPERATOR = 1;",
                TILE(4), "tile.thread_rank() == lane % 4 * OPERATOR");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fact_holds, 0, GM_COUNT(facts));
    tcase_add_test(tests, only_what_is_not_modelled_gives_a_floor);
    tcase_add_test(tests, a_tile_of_several_warps_needs_a_compiler);
    tcase_add_test(tests, sites_are_on_the_users_lines);
    tcase_add_test(tests, the_users_macros_do_not_reach_the_headers);
}
