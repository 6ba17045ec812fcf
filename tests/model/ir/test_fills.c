#include "model/ir/arithmetic/arithmetic.h"
#include "tests/support/support.h"

enum { SAMPLES = 1 << 16, BINS = 16 };

static const gm_type float_types[] = {GM_F16, GM_BF16, GM_F32, GM_F64};
static const gm_type integer_types[] = {GM_U8, GM_S16, GM_U32, GM_S64};

static uint64_t element(const gm_fill *fill, uint64_t index) {
    return gm_fill_read(fill, index * gm_type_bytes(fill->type), gm_type_bytes(fill->type));
}

/* Chi-squared with 15 degrees of freedom passes 50 about once in 100,000 draws. */
static void assert_uniform(const uint32_t counts[BINS]) {
    double expected = (double)SAMPLES / BINS, sum = 0;
    for (int bin = 0; bin < BINS; bin++)
        sum += (counts[bin] - expected) * (counts[bin] - expected) / expected;
    ck_assert_double_lt(sum, 50);
}

/* The measured launches in tests/reference ran on this sequence, so it must not change. These are
 * SplitMix64's first outputs from a state of 0. */
START_TEST(random_words_are_splitmix64) {
    gm_fill fill = {GM_FILL_RANDOM, GM_U64};
    ck_assert_uint_eq(element(&fill, 0), 0xe220a8397b1dcdaf);
    ck_assert_uint_eq(element(&fill, 1), 0x6e789e6aa1b965f4);
    ck_assert_uint_eq(element(&fill, 2), 0x06c45d188009454f);
    fill.type = GM_F32; /* 0xe220a8 / 2^24, rounded down */
    ck_assert_uint_eq(element(&fill, 0), 0x3f6220a8);
    fill = (gm_fill){GM_FILL_BELOW, GM_S32, .below = 256};
    ck_assert_uint_eq(element(&fill, 1), 0x6e);
}

START_TEST(random_floats_are_uniform_under_one) {
    gm_fill fill = {GM_FILL_RANDOM, float_types[_i], 1};
    uint32_t counts[BINS + 1] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++) {
        double value = gm_float_value(element(&fill, i), fill.type);
        counts[value >= 0 && value < 1 ? (int)(value * BINS) : BINS]++;
    }
    ck_assert_uint_eq(counts[BINS], 0);
    assert_uniform(counts);
}

START_TEST(random_integers_cover_their_range) {
    gm_fill fill = {GM_FILL_RANDOM, integer_types[_i], 2};
    uint32_t high[BINS] = {0}, low[BINS] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++) {
        high[element(&fill, i) >> (gm_types[fill.type].bits - 4)]++;
        low[element(&fill, i) % BINS]++;
    }
    assert_uniform(high);
    assert_uniform(low);
}

START_TEST(below_is_uniform_under_its_bound) {
    gm_fill fill = {GM_FILL_BELOW, integer_types[_i], 3, .below = 3 * BINS};
    uint32_t counts[BINS + 1] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++)
        counts[element(&fill, i) < fill.below ? element(&fill, i) / 3 : BINS]++;
    ck_assert_uint_eq(counts[BINS], 0);
    assert_uniform(counts);
}

static const struct {
    uint64_t count, last;
} sorted[] = {{2, 7}, {1025, 16384}, {5000, 3}, {100, 0}, {1000, INT64_MAX - 1}};

START_TEST(sorted_numbers_rise_from_0_to_the_last) {
    uint64_t count = sorted[_i].count, last = sorted[_i].last, mean = last / (count - 1);
    gm_fill fill = {GM_FILL_SORTED, GM_U64, 1, .below = last + 1, .size = count * 8};
    ck_assert_uint_eq(element(&fill, 0), 0);
    ck_assert_uint_eq(element(&fill, count - 1), last);
    bool is_right = true;
    for (uint64_t i = 1; i < count; i++)
        is_right &= element(&fill, i) - element(&fill, i - 1) <= 2 * (mean + 1); /* a fall wraps */
    ck_assert(is_right);
}

START_TEST(buffers_with_neighbouring_seeds_are_independent) {
    gm_fill first = {GM_FILL_BELOW, GM_U32, 1, 4}, second = {GM_FILL_BELOW, GM_U32, 2, 4};
    uint32_t counts[BINS] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++)
        counts[element(&first, i) * 4 + element(&second, i)]++;
    assert_uniform(counts);
}

START_TEST(iota_counts_scalars) {
    ck_assert_uint_eq(element(&(gm_fill){GM_FILL_IOTA, GM_S32}, 70000), 70000);
    ck_assert_uint_eq(element(&(gm_fill){GM_FILL_IOTA, GM_U8}, 257), 1);
    ck_assert_uint_eq(element(&(gm_fill){GM_FILL_IOTA, GM_F32}, 0), 0);
    ck_assert_uint_eq(element(&(gm_fill){GM_FILL_IOTA, GM_F32}, 3), 0x40400000);
    ck_assert_uint_eq(element(&(gm_fill){GM_FILL_IOTA, GM_F16X2}, 1), 0x42004000);
}

START_TEST(iota_rounds_down_and_stays_finite) {
    gm_fill fill = {GM_FILL_IOTA, GM_F16};
    ck_assert_double_eq(gm_float_value(element(&fill, 2051), GM_F16), 2050);
    ck_assert_double_eq(gm_float_value(element(&fill, 1000000), GM_F16), 65504);
}

START_TEST(given_bytes_are_followed_by_zeros) {
    gm_fill fill = {GM_FILL_BYTES, GM_U8, .bytes = (const uint8_t[]){1, 2, 3}, .size = 3};
    ck_assert_uint_eq(gm_fill_read(&fill, 1, 4), 0x0302);
    ck_assert_uint_eq(gm_fill_read(&fill, UINT64_MAX - 1, 8), 0);
}

/* The model reads single values and a GPU is handed blocks, at any offset and width. */
START_TEST(every_way_of_reading_gives_the_same_bytes) {
    const gm_fill fills[] = {
        {GM_FILL_ZERO, GM_F32},
        {GM_FILL_RANDOM, GM_F64, 1},
        {GM_FILL_RANDOM, GM_BF16, 2},
        {GM_FILL_BELOW, GM_S32, 3, 100000},
        {GM_FILL_IOTA, GM_U8},
        {GM_FILL_BYTES, GM_U8, .bytes = (const uint8_t *)"thirteen long", .size = 13}};
    for (uint64_t offset = 0; offset < 16; offset++) {
        uint8_t block[20];
        memset(block, 0xaa, sizeof block);
        gm_fill_bytes(&fills[_i], offset, block, sizeof block - 1);
        ck_assert_uint_eq(block[sizeof block - 1], 0xaa);
        for (size_t i = 0; i < sizeof block - 1; i++)
            ck_assert_uint_eq(gm_fill_read(&fills[_i], offset + i, 1), block[i]);
        uint64_t value = 0;
        for (uint32_t bytes = 1; bytes <= 8; bytes++) {
            value |= (uint64_t)block[bytes - 1] << (bytes - 1) * 8;
            ck_assert_uint_eq(gm_fill_read(&fills[_i], offset, bytes), value);
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_words_are_splitmix64);
    tcase_add_loop_test(tests, random_floats_are_uniform_under_one, 0, 4);
    tcase_add_loop_test(tests, random_integers_cover_their_range, 0, 4);
    tcase_add_loop_test(tests, below_is_uniform_under_its_bound, 0, 4);
    tcase_add_loop_test(tests, sorted_numbers_rise_from_0_to_the_last, 0, GM_COUNT(sorted));
    tcase_add_test(tests, buffers_with_neighbouring_seeds_are_independent);
    tcase_add_test(tests, iota_counts_scalars);
    tcase_add_test(tests, iota_rounds_down_and_stays_finite);
    tcase_add_test(tests, given_bytes_are_followed_by_zeros);
    tcase_add_loop_test(tests, every_way_of_reading_gives_the_same_bytes, 0, 6);
}
