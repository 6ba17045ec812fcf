/* The model may not get worse than docs/accuracy.md says, beyond the noise of its samples. */
#include "tests/accuracy/compare.h"
#include "tests/support/support.h"

static const struct bound {
    const char *set, *device;
    spread time;
    size_t in_range, counted_right;
    double traffic_ratio;
} bounds[] = {
    {"kernels", "h100-sxm", {2.8, 4, 9, 25}, 71, 79, 2},
    {"applications", "h100-sxm", {6.2, 7.7, 17, 45}, 87, 94, 2},
    {"held_out", "h100-sxm", {6.8, 11, 25, 50}, 32, 41, 2.1},
    {"kernels", "h200-sxm", {3.4, 6, 12, 115}, 69},
    {"applications", "h200-sxm", {7, 8.8, 22, 45}, 79},
    {"held_out", "h200-sxm", {7.5, 12.3, 28, 55}, 30},
};

static void assert_no_worse(const char *what, spread found, spread most) {
    ck_assert_msg(
        found.median <= most.median && found.mean <= most.mean && found.p90 <= most.p90 &&
            found.worst <= most.worst,
        "%s is off by %.1f%% at the median, %.1f%% on average, %.1f%% at p90 and %.1f%% at worst",
        what, found.median, found.mean, found.p90, found.worst);
}

START_TEST(predictions_stay_close_to_the_hardware) {
    const struct bound *bound = &bounds[_i];
    accuracy found = compare_set(bound->set, bound->device, NULL);
    assert_no_worse("time", found.time, bound->time);
    ck_assert_uint_ge(found.in_range, bound->in_range);
    ck_assert_double_le(found.range_ratio, 1.3);
    if (!bound->counted_right)
        return;
    ck_assert_uint_ge(found.counted_right, bound->counted_right);
    ck_assert_double_le(found.instructions.median, 10);
    const spread traffic = {5, 12, 25, 100 * (bound->traffic_ratio - 1)};
    assert_no_worse("dram.read_bytes", found.dram_reads, traffic);
    assert_no_worse("l2.read_sectors", found.l2_reads, traffic);
    ck_assert_double_le(found.traffic_ratio, bound->traffic_ratio);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, predictions_stay_close_to_the_hardware, 0, GM_COUNT(bounds));
}
