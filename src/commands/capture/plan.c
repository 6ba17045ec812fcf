/* Decides what is written, in three rounds. First each function is sliced. Then launches that
 * differ only in what steers nothing, such as a seed or a learning rate, are made one. Last, where
 * a launch's buffers were cut from larger allocations or have contents to save, it is analysed: a
 * fault shows that the cuts were wrong, and what it touches shows how much is worth saving. */
#include "src/commands/capture/plan.h"

#include "src/commands/analyze/analyzed_launch.h"
#include "src/host/workers.h"

#include <math.h>

enum {
    WORD = 8,
    SMALL_CONTENTS = 4096,
    LARGEST_CONTENTS = 1 << 30,
    MOST_TRIALS = 32 /* for one function */
};

/* Launches with no PTX show nothing of their work but their shape and their time. */
static const double SAME_TIME = 0.1;

typedef struct job {
    gm_arena arena;
    const gm_recording *recording;
    gm_recorded_launch *launch;
    bool may_try;
    gm_work *work;
    gm_status status;
} job;

typedef GM_LIST(job *) job_list;

static void release_job(void *resource) {
    gm_release(&((job *)resource)->arena);
}

static job *add_job(job_list *jobs, const gm_recording *recording, gm_recorded_launch *launch,
                    gm_work *work) {
    job *added = GM_NEW(recording->task, job, 1);
    *added = (job){.recording = recording, .launch = launch, .work = work};
    gm_defer(recording->task, release_job, added);
    GM_PUSH(recording->task, *jobs, added);
    return added;
}

static bool run_job(size_t index, void *data) {
    job *own = ((job_list *)data)->items[index];
    own->status = gm_run(&own->arena, own->work, own, NULL);
    return own->status == GM_OK;
}

/* A job catches all but a lack of memory. */
static void run_jobs(gm_task *task, job_list jobs, const gm_sweep_options *workers) {
    gm_run_jobs(task, run_job, &jobs, jobs.count, workers);
    GM_EACH (job *const, each, jobs)
        if ((*each)->status != GM_OK)
            gm_fail_no_memory(task);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return gm_hash(hash * 31 + word + 1);
}

static uint64_t key_of_slice(const gm_recorded_launch *launch) {
    uint64_t key = mix(launch->function->code->hash, launch->arguments.size);
    key = mix(key, launch->function->figures.parameters);
    GM_EACH (const gm_log_pointer, pointer, launch->pointers)
        key = mix(key, pointer->at);
    return key;
}

static void slice_one(gm_task *task, void *data) {
    gm_recorded_launch *launch = ((job *)data)->launch;
    launch->plan->slice = gm_slice_launch(task, launch);
}

static void slice_all(const gm_recording *recording, gm_launch_list launches,
                      const gm_sweep_options *workers) {
    gm_task *task = recording->task;
    job_list jobs = {0};
    gm_map job_of = {0};
    GM_EACH (gm_recorded_launch *const, launch, launches) {
        uint64_t *position = gm_map_at(task, &job_of, key_of_slice(*launch));
        if (!*position && (*launch)->function->code->ptx) {
            add_job(&jobs, recording, *launch, slice_one);
            *position = jobs.count;
        }
    }
    run_jobs(task, jobs, workers);
    GM_EACH (gm_recorded_launch *const, launch, launches) {
        uint64_t position = *gm_map_at(task, &job_of, key_of_slice(*launch));
        if (position)
            (*launch)->plan->slice = jobs.items[position - 1]->launch->plan->slice;
    }
}

static uint64_t key_of_numbers(const gm_recorded_launch *launch, uint64_t key) {
    const gm_log_pointer *pointer = launch->pointers.items;
    size_t pointers_left = launch->pointers.count;
    for (uint32_t at = 0; at < launch->arguments.size; at += WORD) {
        if (pointers_left && pointer->at == at) {
            pointer++;
            pointers_left--;
            continue;
        }
        uint32_t needed = gm_object_over(launch, launch->plan->slice, at)
                              ? UINT8_MAX
                              : launch->plan->slice->words[at / WORD].needed_bytes;
        for (uint32_t byte = 0; byte < WORD; byte++)
            if (needed >> byte & 1)
                key = mix(key, launch->arguments.bytes[at + byte]);
    }
    return key;
}

/* Of all that the analysis of a launch depends on. */
static uint64_t key_of_work(const gm_recorded_launch *launch) {
    const gm_recorded_function *function = launch->function;
    const gm_launch_plan *plan = launch->plan;
    uint64_t key = mix(key_of_slice(launch), gm_hash_bytes(&launch->shape, sizeof launch->shape));
    key = mix(key, gm_hash_bytes(function->device->name, strlen(function->device->name)));
    key = mix(key, function->figures.registers);
    if (!plan->slice)
        return key;
    uint64_t memory = 0; /* a sum, since the order of addresses means nothing */
    GM_EACH (const gm_target, target, plan->targets) {
        const gm_planned_memory *buffer = &plan->buffers.items[target->buffer];
        uint64_t own = mix(target->pointer.at, target->pointer.address - buffer->start);
        own = mix(own, buffer->number);
        if (buffer->decides)
            own = mix(own, gm_hash_contents(launch, buffer->start, buffer->start + buffer->size));
        memory += own;
    }
    GM_EACH (const gm_planned_memory, variable, plan->variables)
        key = mix(key, gm_hash_contents(launch, variable->start, variable->start + variable->size));
    return key_of_numbers(launch, mix(key, memory));
}

static bool takes_as_long(const gm_recorded_launch *a, const gm_recorded_launch *b) {
    double first = gm_percentile(gm_best_sample(&a->times), 0.5);
    double second = gm_percentile(gm_best_sample(&b->times), 0.5);
    return fabs(first - second) <= SAME_TIME * first;
}

static void merge_launches(gm_task *task, gm_launch_list launches) {
    gm_map stand_of = {0};
    GM_EACH (gm_recorded_launch *const, each, launches) {
        gm_recorded_launch *launch = *each;
        for (uint64_t key = key_of_work(launch); !launch->stand; key = mix(key, 0)) {
            uint64_t *position = gm_map_at(task, &stand_of, key);
            *position = *position ? *position : (uint64_t)(each - launches.items) + 1;
            gm_recorded_launch *stand = launches.items[*position - 1];
            if (stand == launch || launch->plan->slice || takes_as_long(stand, launch))
                launch->stand = stand;
        }
        if (launch->stand == launch)
            continue;
        launch->stand->runs += launch->runs;
        launch->stand->runs_with_other_values += launch->runs_with_other_values;
        launch->stand->runs_with_other_shape += launch->runs_with_other_shape;
        gm_merge_times(task, &launch->stand->times, &launch->times);
    }
}

const gm_device *gm_builtin_device(gm_task *task, const gm_log_device *device) {
    const gm_device *found = gm_device_for_card(task, device->name, device->l2_bytes);
    return found && 10 * found->gpu.major + found->gpu.minor == device->architecture ? found : NULL;
}

static void free_kernel(void *kernel) {
    gm_kernel_free(kernel);
}

typedef GM_LIST(gm_memory_file) file_list;

static void lend_contents(gm_task *task, const job *own, gm_planned_memory *memory,
                          file_list *files) {
    bool is_missing = false;
    if (!memory->decides)
        return;
    gm_bytes contents = gm_gather_contents(task, own->recording, own->launch, memory, &is_missing);
    const char *path = gm_format(task, "%zu.bin", files->count);
    GM_PUSH(task, *files, (gm_memory_file){path, contents.bytes, contents.size});
    memory->fill =
        contents.size ? gm_format(task, "head=%s", path) : gm_spell_contents(task, contents);
}

/* A sample of the blocks ran, so twice what they reached is kept. An address that comes from data
 * may lie anywhere. */
static void keep_what_is_touched(const gm_analysis *analysis, gm_planned_memory *buffer) {
    uint64_t end = 0;
    GM_EACH (const gm_site, site, analysis->sites)
        if (site->depends_on_data && site->kind != GM_SITE_BRANCH &&
            site->space == GM_SPACE_GLOBAL && (!site->array || !strcmp(site->array, buffer->name)))
            return;
    GM_EACH (const gm_touched_range, range, analysis->touched)
        if (range->name && !strcmp(range->name, buffer->name))
            end = GM_MAX(end, range->end);
    buffer->used = GM_MIN(buffer->used, end);
    buffer->kept = GM_MIN(buffer->kept, GM_MAX(2 * end, SMALL_CONTENTS));
}

static void analyze(gm_task *task, void *data) {
    const job *own = data;
    gm_launch_plan *plan = own->launch->plan;
    const char *ptx = own->launch->function->code->ptx;
    file_list files = {0};
    GM_PUSH(task, files, (gm_memory_file){"kernel.ptx", ptx, strlen(ptx)});
    GM_EACH (gm_planned_memory, buffer, plan->buffers)
        lend_contents(task, own, buffer, &files);
    GM_EACH (gm_planned_memory, variable, plan->variables)
        lend_contents(task, own, variable, &files);
    GM_PUSH(task, files, (gm_memory_file){NULL});
    const char *text = gm_spell_launch(task, own->launch, "kernel.ptx");
    gm_kernel_options options = {.size = sizeof options, .files = files.items};
    gm_kernel *kernel;
    gm_error error;
    if (gm_kernel_parse("kernel.yaml", text, strlen(text), &options, &kernel, &error) != GM_OK)
        gm_fail_with(task, &error);
    gm_defer(task, free_kernel, kernel);
    const gm_device *device = gm_builtin_device(task, own->launch->function->device);
    if (!device)
        gm_fail(task, GM_NOWHERE, "the GPU is not built in");
    const gm_analysis *analysis =
        gm_analyze_kernel(task, kernel, device, NULL, (gm_analysis_settings){0}).analysis;
    GM_EACH (gm_planned_memory, buffer, plan->buffers)
        if (analysis->ran && !gm_is_floor(analysis))
            keep_what_is_touched(analysis, buffer);
}

/* Returns whether the plan holds, as far as can be told. */
static bool try_layout(gm_task *task, job *own, bool is_whole) {
    gm_launch_plan *plan = own->launch->plan;
    bool is_cut = gm_lay_out_buffers(task, own->launch, plan, is_whole), has_much = false;
    GM_EACH (gm_planned_memory, buffer, plan->buffers) {
        buffer->kept = GM_MIN(buffer->kept, LARGEST_CONTENTS);
        has_much |= buffer->decides && buffer->size > SMALL_CONTENTS;
    }
    if ((!is_cut && !has_much) || !own->may_try)
        return !is_cut;
    gm_task scratch = gm_scratch(task);
    bool holds = gm_try(&scratch, analyze, own, NULL);
    gm_release(scratch.arena);
    return holds || !is_cut;
}

static void plan_one(gm_task *task, void *data) {
    if (!try_layout(task, data, false))
        try_layout(task, data, true);
}

void gm_plan_launches(const gm_recording *recording, const gm_sweep_options *workers) {
    gm_task *task = recording->task;
    gm_launch_list launches = {0};
    GM_EACH (gm_recorded_launch *const, launch, recording->launches)
        if ((*launch)->runs) {
            (*launch)->plan = GM_NEW(task, gm_launch_plan, 1);
            GM_PUSH(task, launches, *launch);
        }
    slice_all(recording, launches, workers);
    GM_EACH (gm_recorded_launch *const, launch, launches)
        gm_lay_out_buffers(task, *launch, (*launch)->plan, false);
    merge_launches(task, launches);
    job_list jobs = {0};
    gm_map trials = {0};
    launches = gm_list_stands(recording);
    GM_EACH (gm_recorded_launch *const, each, launches) {
        gm_recorded_launch *launch = *each;
        if (launch->plan->slice && !launch->plan->slice->error)
            add_job(&jobs, recording, launch, plan_one)->may_try =
                ++*gm_map_at(task, &trials, launch->function->code->hash) <= MOST_TRIALS;
    }
    run_jobs(task, jobs, workers);
}
