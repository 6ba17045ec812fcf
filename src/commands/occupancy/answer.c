/* gm_occupancy() and gm_blocks_per_sm(). */
#include "src/commands/occupancy/section.h"
#include "src/commands/question.h"
#include "src/host/file.h"

enum { MOST_BARRIERS = 16 }; /* PTX names barriers 0 to 15 */

enum { KNOWN_FLAGS = GM_OCCUPANCY_NO_OPT_IN | GM_OCCUPANCY_NO_BARRIERS | GM_OCCUPANCY_CARVEOUT };

/* What is wrong with the options, or NULL. */
static inline const char *flaw_in(const gm_occupancy_options *options) {
    if (!options->block[0])
        return "a block needs at least 1 thread";
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return "a flag is set that gpumodel " GM_VERSION_TEXT " does not have";
    if (options->barriers > (options->flags & GM_OCCUPANCY_NO_BARRIERS ? 0 : MOST_BARRIERS))
        return "a block has at most 16 barriers, and none under GM_OCCUPANCY_NO_BARRIERS";
    if (options->carveout_percent > (options->flags & GM_OCCUPANCY_CARVEOUT ? 100 : 0))
        return "a carve-out is at most 100%, and needs the flag GM_OCCUPANCY_CARVEOUT";
    if (options->tensor_columns % GM_LEAST_TENSOR_COLUMNS)
        return "tensor memory is allocated in multiples of 32 columns";
    return NULL;
}

static void check(gm_task *task, const gm_occupancy_options *options) {
    if (flaw_in(options))
        gm_fail(task, GM_NOWHERE, "%s", flaw_in(options));
}

static inline uint32_t times(uint32_t threads, uint32_t extent) {
    uint64_t product = (uint64_t)threads * (extent ? extent : 1);
    return (uint32_t)GM_MIN(product, UINT32_MAX);
}

static inline gm_block_needs needs_of(const gm_occupancy_options *options) {
    uint32_t flags = options->flags;
    return (gm_block_needs){
        .threads = times(times(options->block[0], options->block[1]), options->block[2]),
        .registers = options->registers,
        .barriers = options->barriers ? options->barriers : !(flags & GM_OCCUPANCY_NO_BARRIERS),
        .static_smem = options->static_smem,
        .dynamic_smem = options->dynamic_smem,
        .carveout_percent = flags & GM_OCCUPANCY_CARVEOUT ? (int32_t)options->carveout_percent : -1,
        .opt_in = !(flags & GM_OCCUPANCY_NO_OPT_IN),
        .cluster_blocks =
            times(times(options->cluster[0], options->cluster[1]), options->cluster[2]),
        .tensor_columns = options->tensor_columns};
}

static gm_launch_shape shape_of(const gm_occupancy_options *options) {
    gm_launch_shape launch = {needs_of(options)};
    for (int axis = 0; axis < 3; axis++) {
        launch.block[axis] = GM_MAX(options->block[axis], 1);
        launch.grid[axis] = options->grid[0] ? GM_MAX(options->grid[axis], 1) : 0;
        launch.cluster[axis] = options->cluster[0] ? GM_MAX(options->cluster[axis], 1) : 0;
    }
    return launch;
}

static void choose_sweep(gm_node root, const gm_gpu *gpu, gm_occupancy_options *options) {
    static const char *const curves[] = {"block", "regs", "smem"};
    size_t curve = gm_choose(root.task, gm_argument(root.task, "--sweep", options->sweep), "sweep",
                             curves, GM_COUNT(curves));
    gm_put_text(root, "sweep", curves[curve]);
    if (curve || options->block[0])
        return;
    gm_block_needs needs = needs_of(options);
    uint32_t best = gm_best_block(&gpu->limits, &needs);
    options->block[0] = best ? best : GM_WARP_SIZE;
    gm_assume(root, "No block size was given, so the best one stands for it.");
}

static void answer_occupancy(gm_task *task, gm_node root, void *question) {
    gm_occupancy_options options;
    const gm_gpu *gpu = gm_begin_answer(root, question, &options, sizeof options);
    if (options.sweep)
        choose_sweep(root, gpu, &options);
    check(task, &options);
    gm_launch_shape launch = shape_of(&options);
    const char *obstacle = gm_put_occupancy(root, gpu, &launch);
    if (obstacle)
        gm_put_failure(root, obstacle);
    gm_put_occupancy_curves(root, gpu, &launch.needs);
    gm_put_occupancy_assumptions(root, gpu, &launch.needs);
    if (!options.registers)
        gm_assume(root, "No registers were given, so they set no limit.");
    if ((options.grid[0] || options.cluster[0]) && !gpu->sms)
        gm_assume(root, "%s is an architecture alone. %s need a GPU, for its number of SMs.",
                  gpu->id, options.grid[0] ? "Waves" : "Active clusters");
}

gm_status gm_occupancy(const gm_device *device, const gm_occupancy_options *options,
                       gm_result **result, gm_error *error) {
    return gm_answer("occupancy", answer_occupancy, &(gm_question){device, options}, result, error);
}

static inline uint32_t count_blocks(const gm_gpu *gpu, const gm_occupancy_options *options) {
    const gm_sm_limits *sm = &gpu->limits;
    gm_block_needs needs = needs_of(options);
    if (!gm_extents_fit(options->block, sm->block) || !gm_extents_fit(options->grid, sm->grid))
        return 0;
    if (needs.cluster_blocks) {
        gm_launch_shape launch = shape_of(options);
        if (!gm_cluster_fits(gpu, &launch))
            return 0;
    }
    return gm_fit_blocks(sm, &needs).blocks;
}

typedef struct counting {
    gm_question question;
    uint32_t *blocks;
} counting;

static void check_and_count(gm_task *task, void *data) {
    const counting *job = data;
    if (!job->question.device || !job->blocks)
        gm_fail(task, GM_NOWHERE, "the device, or the pointer that receives the blocks, is NULL");
    *job->blocks = 0;
    gm_occupancy_options options;
    gm_read_options(task, &options, sizeof options, job->question.options);
    check(task, &options);
    *job->blocks = count_blocks(&job->question.device->gpu, &options);
}

gm_status gm_blocks_per_sm(const gm_device *device, const gm_occupancy_options *options,
                           uint32_t *blocks, gm_error *error) {
    /* Setting up a task costs more than the answer, so only errors and other versions have one. */
    if (device && blocks && options && options->size == sizeof *options && !flaw_in(options)) {
        *blocks = count_blocks(&device->gpu, options);
        return GM_OK;
    }
    gm_arena unused = {0};
    return gm_run(&unused, check_and_count, &(counting){{device, options}, blocks}, error);
}
