/* `gpumodel measure`: the model's figures for one kernel beside the hardware's. */
#include "src/commands/measure/measure.h"

#include "src/commands/analyze/analyzed_launch.h"
#include "src/commands/analyze/captured.h"
#include "src/commands/card/identify.h"
#include "src/commands/card/job.h"
#include "src/input/kernel/kernel.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *key;
    uint32_t counters; /* which add up to it */
} counted[] = {{"global.load.requests", GM_COUNTER_BIT(LOAD_REQUESTS)},
               {"global.load.sectors", GM_COUNTER_BIT(LOAD_SECTORS)},
               {"global.store.requests", GM_COUNTER_BIT(STORE_REQUESTS)},
               {"global.store.sectors", GM_COUNTER_BIT(STORE_SECTORS)},
               {"shared.wavefronts", GM_COUNTER_BIT(LOAD_WAVEFRONTS) |
                                         GM_COUNTER_BIT(STORE_WAVEFRONTS) |
                                         GM_COUNTER_BIT(ATOMIC_WAVEFRONTS)},
               {"l2.read_sectors", GM_COUNTER_BIT(L2_READ_SECTORS)},
               {"l2.write_sectors", GM_COUNTER_BIT(L2_WRITE_SECTORS)},
               {"dram.read_bytes", GM_COUNTER_BIT(DRAM_READ_BYTES)},
               {"dram.write_bytes", GM_COUNTER_BIT(DRAM_WRITE_BYTES)},
               {"warp_instructions", GM_COUNTER_BIT(WARP_INSTRUCTIONS)}};

typedef struct request {
    gm_card *card;
    const gm_kernel *kernel;
    const gm_device *device;
    const gm_launch_options *launch;
    const gm_measure_options *given;
    gm_measure_options options;
    gm_node root;
    gm_bench bench;
} request;

static const gm_bound_kernel *predict(gm_task *task, const request *asked,
                                      const gm_device *device) {
    const gm_gpu *gpu = gm_device_whole_gpu(task, device, "measuring a kernel");
    const gm_bound_kernel *bound = gm_bind_kernel(task, asked->kernel, asked->launch, gpu);
    gm_kernel_context context = gm_begin_binding(task, asked->kernel, asked->launch, gpu);
    gm_put_captured(asked->root, asked->kernel, gm_validity_of(&context, device));
    gm_analysis_settings settings = {asked->options.exact, asked->options.warm_cache};
    if (asked->options.no_model) {
        gm_put_subject(asked->root, &(gm_analyzed_launch){device, bound, settings});
        if (bound->obstacle)
            gm_put_failure(asked->root, bound->obstacle);
        return bound;
    }
    gm_analyzed_launch analyzed = gm_analyze_bound_kernel(task, bound, device, settings);
    gm_put_summary(asked->root, &analyzed);
    gm_put_assumptions(asked->root, &analyzed);
    return bound;
}

typedef struct opening {
    gm_node root;
    gm_card *card;
    gm_bench bench;
} opening;

static void start_bench(gm_task *task, void *data) {
    opening *job = data;
    job->bench = gm_start_bench((gm_node){task, job->root.json}, job->card);
}

gm_bench gm_start_or_check(gm_node root, gm_card *card, const gm_device *device,
                           gm_offline_check *check, const void *data) {
    gm_task *task = root.task;
    opening job = {root, card};
    gm_error error;
    if (gm_run(task->arena, start_bench, &job, &error) == GM_OK) {
        job.bench.task = job.bench.root.task = task;
        return job.bench;
    }
    if (error.status == GM_UNAVAILABLE)
        check(task, device ? device : gm_device_named(task, NULL, GM_NOWHERE, NULL), data);
    gm_fail_with(task, &error);
}

static void check_offline(gm_task *task, const gm_device *device, const void *asked) {
    gm_job_of(task, predict(task, asked, device), NULL);
}

static uint64_t mix(uint64_t digest, const void *bytes, size_t size) {
    return gm_hash(digest) ^ (bytes ? gm_hash_bytes(bytes, size) : 0);
}

static uint64_t mix_figures(uint64_t digest, const uint64_t *figures, size_t count) {
    return mix(digest, figures, count * sizeof *figures);
}
#define MIX(digest, ...)                                                                           \
    mix_figures(digest, (uint64_t[]){__VA_ARGS__},                                                 \
                sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t mix_target(uint64_t digest, gm_location held, uint32_t buffer, uint64_t offset) {
    return MIX(digest, held.holder, held.index, held.at, buffer, offset);
}

static uint64_t mix_objects(uint64_t digest, const gm_launch *launch) {
    if (launch->cluster[0])
        digest = mix(digest, launch->cluster, sizeof launch->cluster);
    GM_EACH (const gm_stored_pointer, pointer, launch->stored_pointers)
        digest = mix_target(digest, pointer->location, pointer->buffer, pointer->offset);
    GM_EACH (const gm_tensor_map, map, launch->tensor_maps) {
        digest = MIX(mix_target(digest, map->location, map->buffer, map->offset), map->type,
                     map->interleave, map->swizzle, map->l2_promotion, map->fills_nan);
        for (uint32_t axis = 0; axis < map->rank; axis++)
            digest = MIX(digest, map->extents[axis], map->strides[axis], map->box[axis],
                         map->element_strides[axis]);
    }
    GM_EACH (const gm_texture, image, launch->textures) {
        digest =
            MIX(mix_target(digest, image->location, image->buffer, image->offset), image->memory,
                image->type, image->channels, image->pitch, image->is_layered, image->is_cubemap,
                image->is_filtered, image->is_normalized, image->reads_floats);
        for (uint32_t axis = 0; axis < image->rank; axis++)
            digest = MIX(digest, image->extents[axis], image->address[axis]);
    }
    return digest;
}

/* A recording answers only for the texts, params, flags, arguments and buffers that it measured. */
const char *gm_name_of_launch(gm_task *task, const gm_kernel *kernel, const gm_bound_kernel *bound,
                              const gm_job *job) {
    const gm_source *source = kernel->source ? kernel->source : kernel->file->place.source;
    uint64_t digest = mix(job->dynamic_smem, source->text, source->size);
    if (kernel->source && kernel->file)
        digest = mix(digest, kernel->file->place.source->text, kernel->file->place.source->size);
    GM_EACH (const char *const, flag, kernel->compiler_flags)
        digest = mix(digest, *flag, strlen(*flag));
    for (size_t i = 0; i < bound->params.count; i++)
        digest = mix(digest, &bound->params.items[i].value.real, sizeof(double));
    GM_EACH (const char *const, define, kernel->defines)
        digest = mix(digest, *define, strlen(*define));
    for (size_t i = 0; i < job->argument_count; i++)
        digest = mix(digest, job->arguments[i].bytes, job->arguments[i].size);
    for (size_t i = 0; i < job->memory_count; i++) {
        const gm_fill *fill = job->memory[i].contents;
        uint64_t figures[] = {job->memory[i].bytes, fill ? fill->kind : 0, fill ? fill->below : 0};
        digest = mix(mix(digest, figures, sizeof figures), fill ? fill->bytes : NULL,
                     fill ? fill->size : 0);
    }
    GM_EACH (const gm_pointer, pointer, bound->launch.pointers) {
        uint64_t figures[] = {pointer->parameter, pointer->at, pointer->buffer, pointer->offset};
        if (bound->launch.buffers.items[pointer->buffer].is_named)
            digest = mix(digest, figures, sizeof figures);
    }
    return gm_format(task, "%s %u,%u,%ux%u,%u,%u %016llx", bound->name, job->grid[0], job->grid[1],
                     job->grid[2], job->block[0], job->block[1], job->block[2],
                     (unsigned long long)mix_objects(digest, &bound->launch));
}

static void put_time(gm_node node, const gm_gpu *card, const gm_reading *reading) {
    gm_put_number(node, "us", gm_profiler_us(card, reading, reading->seconds));
    gm_put_number(node, "first_quartile_us",
                  gm_profiler_us(card, reading, reading->first_quartile));
    gm_put_number(node, "third_quartile_us",
                  gm_profiler_us(card, reading, reading->third_quartile));
    gm_put_number(node, "event_us", reading->seconds * 1e6);
    gm_put_count(node, "runs", reading->runs);
}

static void put_measured(const gm_bench *bench, const gm_gpu *card, const gm_job *job,
                         const gm_reading *reading) {
    gm_node node = gm_put_object(bench->root, "measured");
    double warps = ceil((double)job->block[0] * job->block[1] * job->block[2] / GM_WARP_SIZE);
    put_time(gm_put_object(node, "time"), card, reading);
    gm_put_count(node, "resources.registers", reading->registers);
    gm_put_count(node, "resources.static_smem", reading->static_smem);
    gm_put_count(node, "resources.local_bytes", reading->local_bytes);
    gm_put_count(node, "occupancy.blocks_per_sm", reading->driver_blocks);
    if (job->cluster[0])
        gm_put_count(node, "occupancy.clusters", reading->driver_clusters);
    gm_put_number(node, "occupancy.percent",
                  100 * reading->driver_blocks * warps * GM_WARP_SIZE /
                      (double)bench->facts->threads_per_sm);
    for (size_t i = 0; i < GM_COUNT(counted); i++) {
        double sum = 0;
        for (int counter = 0; counter < GM_COUNTER_COUNT; counter++)
            sum += counted[i].counters >> counter & 1 ? reading->counters[counter] : 0;
        gm_put_count(node, counted[i].key, sum);
    }
}

void gm_put_comparison(gm_node root, const char *key) {
    double predicted = gm_get_number(root.json, key);
    double measured = gm_get_number(gm_get(root.json, "measured"), key);
    gm_node row = gm_add_object(root, "comparisons");
    gm_put_text(row, "metric", key);
    gm_put_number(row, "predicted", predicted);
    gm_put_number(row, "measured", measured);
    /* A floor is wrong only where the card beats it. */
    bool is_floor = !strcmp(key, "time.us") && gm_get_flag(root.json, "time.lower_bound");
    gm_put_number(row, "error_percent",
                  is_floor && measured >= predicted ? NAN : gm_error_percent(predicted, measured));
    gm_put_flag(row, "lower_bound", is_floor);
}

static void put_comparisons(gm_node root) {
    static const char *const always[] = {"time.us", "resources.registers", "resources.static_smem",
                                         "occupancy.blocks_per_sm", "occupancy.percent"};
    for (size_t i = 0; i < GM_COUNT(always); i++)
        gm_put_comparison(root, always[i]);
    for (size_t i = 0; i < GM_COUNT(counted); i++)
        gm_put_comparison(root, counted[i].key);
    if (gm_get_number(root.json, "measured.shared.wavefronts") >
        gm_get_number(root.json, "shared.wavefronts"))
        gm_add_text(root, "assumptions",
                    "The counter of wavefronts also counts lost arbitration, so it runs high on a "
                    "busy SM.");
}

static void run(const request *asked, const gm_bound_kernel *bound, const gm_gpu *card) {
    const gm_bench *bench = &asked->bench;
    gm_job job = gm_job_of(bench->task, bound, NULL);
    gm_method method = {asked->options.runs, .cold = !asked->options.warm_cache};
    for (size_t i = 0; i < GM_COUNT(counted); i++)
        method.counters |= counted[i].counters;
    const char *name = gm_name_of_launch(bench->task, asked->kernel, bound, &job);
    gm_prefer_nvcc(bench, asked->kernel, &job);
    gm_reading reading = gm_take_job(bench, name, &job, method);
    if (isnan(reading.driver_blocks))
        gm_fail_hint(bench->task, GM_NOWHERE, "give the file and flags that it was made with",
                     "the recording does not have this launch of '%s'", bound->name);
    if (reading.driver_blocks == 0)
        gm_put_failure(bench->root,
                       gm_format(bench->task,
                                 "The driver fits no %s: the compiled kernel has %.0f "
                                 "registers per thread and %.0f bytes of shared memory.",
                                 job.cluster[0] ? "cluster on the GPU" : "block on an SM",
                                 reading.registers, reading.static_smem + job.dynamic_smem));
    put_measured(bench, card, &job, &reading);
    put_comparisons(bench->root);
}

static void measure(gm_task *task, gm_node root, void *data) {
    request *asked = data;
    asked->root = root;
    gm_read_options(task, &asked->options, sizeof asked->options, asked->given);
    if (asked->options.runs > GM_MAX_RUNS)
        gm_fail(task, GM_NOWHERE, "a kernel is timed at most %d times, not %d", GM_MAX_RUNS,
                asked->options.runs);
    asked->bench = gm_start_or_check(root, asked->card, asked->device, check_offline, asked);
    gm_identity card = gm_identify_card(&asked->bench);
    const gm_bound_kernel *bound =
        predict(task, asked, gm_device_to_compare(&asked->bench, &card, asked->device));
    gm_put_list(root, "assumptions");
    gm_put_list(root, "comparisons");
    if (!gm_get_count(root.json, "failures"))
        run(asked, bound, &card.device->gpu);
}

gm_status gm_measure(gm_card *card, const gm_kernel *kernel, const gm_device *device,
                     const gm_launch_options *launch, const gm_measure_options *options,
                     gm_result **result, gm_error *error) {
    return gm_answer("measure", measure, &(request){card, kernel, device, launch, options}, result,
                     error);
}

static void emit(gm_task *task, gm_node root, void *data) {
    const request *asked = data;
    const gm_gpu *gpu = gm_device_whole_gpu(task, asked->device, "a kernel's source");
    const gm_bound_kernel *bound = gm_bind_kernel(task, asked->kernel, asked->launch, gpu);
    gm_put_subject(root, &(gm_analyzed_launch){asked->device, bound});
    gm_put_text(root, "entry", bound->entry);
    gm_put_text(root, "language", bound->ptx ? "ptx" : "cuda");
    gm_put_text(root, "source", bound->ptx ? bound->ptx : gm_source_for_card(task, bound));
}

gm_status gm_measure_source(const gm_kernel *kernel, const gm_device *device,
                            const gm_launch_options *launch, gm_result **result, gm_error *error) {
    return gm_answer("measure", emit,
                     &(request){.kernel = kernel, .device = device, .launch = launch}, result,
                     error);
}
