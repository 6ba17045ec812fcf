/* Times of whole kernels, those of cuda/probes/plain.cu. */
#include "src/commands/card/probes.h"
#include "src/commands/validate/whole_kernel.h"

enum { TURNS = 128, PASSES = 128, FMA_ROUNDS = 256 };

static gm_plain_launch arithmetic(const gm_validation *validation, uint64_t grid, uint64_t block,
                                  const char *shift) {
    return (gm_plain_launch){.kernel = "two_sides",
                             .grid = grid,
                             .block = block,
                             .in_words = grid * block,
                             .more = {shift, gm_number_argument(validation, FMA_ROUNDS), "1.0"}};
}

static void check_near(gm_validation *validation, gm_check check) {
    check.low = check.predicted * 0.9;
    check.high = check.predicted * 1.1;
    gm_add_check(validation, check);
}

void gm_validate_divergence(void *work) {
    gm_validation *validation = work;
    static const char *const names[] = {"no warp splits", "every warp splits"};
    gm_outcome sides[2];
    for (int splits = 0; splits < 2; splits++) {
        gm_plain_launch launch = arithmetic(validation, 4 * gm_resident_grid(&validation->bench),
                                            GM_TILE_THREADS, splits ? "0" : "5");
        launch.counters = GM_COUNTER_BIT(WARP_INSTRUCTIONS);
        sides[splits] = gm_check_time(validation, "divergence", names[splits], launch);
        double warps = (double)launch.grid * GM_TILE_THREADS / GM_WARP_SIZE;
        check_near(validation,
                   (gm_check){"divergence",
                              gm_format(validation->bench.task, "%s: issued", names[splits]),
                              "per warp", sides[splits].predicted_instructions / warps,
                              sides[splits].instructions / warps, .by_counter = true});
    }
    check_near(validation, (gm_check){"divergence", "cost of splitting", "times",
                                      sides[1].predicted_us / sides[0].predicted_us,
                                      sides[1].us / sides[0].us});
}

static void check_latency_hiding(gm_validation *validation) {
    const gm_card_facts *facts = validation->bench.facts;
    for (uint64_t warps = 1; warps * GM_WARP_SIZE <= facts->threads_per_sm;
         warps *= warps < 16 ? 4 : 2) {
        uint64_t block = GM_MIN(warps * GM_WARP_SIZE, GM_TILE_THREADS);
        uint64_t threads = facts->sms * warps * GM_WARP_SIZE;
        uint64_t words = GM_MIN(threads * TURNS, facts->probe_bytes / 8);
        gm_check_time(validation, "time",
                      gm_format(validation->bench.task, "latency, %d warp%s per SM", (int)warps,
                                warps == 1 ? "" : "s"),
                      (gm_plain_launch){.kernel = "copy_in_turn",
                                        .grid = threads / block,
                                        .block = block,
                                        .in_words = words,
                                        .out_words = words,
                                        .more = {gm_number_argument(validation, words)}});
    }
}

static void check_tail(gm_validation *validation) {
    const gm_card_facts *facts = validation->bench.facts;
    uint64_t wave = facts->sms * (facts->threads_per_sm / GM_WIDEST_BLOCK);
    gm_check_time(validation, "time", "tail, one full wave",
                  arithmetic(validation, wave, GM_WIDEST_BLOCK, "5"));
    gm_check_time(validation, "time", "tail, one block more",
                  arithmetic(validation, wave + 1, GM_WIDEST_BLOCK, "5"));
    gm_check_time(validation, "time", "tail, two full waves",
                  arithmetic(validation, 2 * wave, GM_WIDEST_BLOCK, "5"));
}

static void check_copy(gm_validation *validation, const char *name, uint64_t words,
                       uint32_t block) {
    gm_plain_launch copy = {
        .kernel = "copy", .grid = words / block, .block = block, .in_words = words};
    gm_check_time(validation, "time", name, copy);
}

static void check_reread(gm_validation *validation, const char *name, uint64_t bytes) {
    gm_check_time(validation, "time", name,
                  (gm_plain_launch){.kernel = "reread",
                                    .grid = 2 * gm_resident_grid(&validation->bench),
                                    .block = GM_TILE_THREADS,
                                    .in_words = bytes / 4,
                                    .more = {gm_number_argument(validation, bytes / 16 - 1),
                                             gm_number_argument(validation, PASSES)}});
}

static void check_strides(gm_validation *validation, uint64_t words) {
    for (uint32_t shift = 1; shift <= 5; shift += 2)
        gm_check_time(validation, "time",
                      gm_format(validation->bench.task, "read with stride %u", 1U << shift),
                      (gm_plain_launch){.kernel = "read_strided",
                                        .grid = (words >> shift) / GM_TILE_THREADS,
                                        .block = GM_TILE_THREADS,
                                        .in_words = words,
                                        .more = {gm_number_argument(validation, shift)}});
}

void gm_validate_time(void *work) {
    gm_validation *validation = work;
    const gm_card_facts *facts = validation->bench.facts;
    uint64_t beyond_l2 = facts->probe_bytes / 2;
    check_latency_hiding(validation);
    check_tail(validation);
    check_copy(validation, "dispatch, one block", GM_TILE_THREADS, GM_TILE_THREADS);
    check_copy(validation, "dispatch, blocks of 32", beyond_l2 / 16, 32);
    check_copy(validation, "dispatch, blocks of 128", beyond_l2 / 16, 128);
    check_copy(validation, "dispatch, blocks of 1024", beyond_l2 / 16, 1024);
    check_reread(validation, "rereading from L1", 16 << 10);
    check_reread(validation, "rereading from L2", gm_power_within(facts->l2_bytes / 4));
    check_reread(validation, "rereading from DRAM", beyond_l2);
    check_strides(validation, beyond_l2 / 8);
}
