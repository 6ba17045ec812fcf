/* The shape of a pipeline file. */
#include "src/input/pipeline/file.h"
#include "model/streams/steps.h"
#include "src/input/kernel/measured.h"
#include "src/input/kernel/words.h"

#include <string.h>

#define COMMON_KEYS "name", "repeat", "after"

const char *const gm_launch_modes[] = {"stream", "graph", "synchronized", NULL};

static const struct form {
    const char *what;
    const char *keys[12]; /* the first marks the form */
} forms[] = {
    [GM_FORM_GROUP] = {"a group of steps", {"steps", COMMON_KEYS, "stream", "graph", "process"}},
    [GM_FORM_KERNEL] = {"a step that names a kernel file",
                        {"kernel", COMMON_KEYS, "stream", "params", "cache", "elementwise", "at",
                         "measured"}},
    [GM_FORM_COPY] = {"a copy",
                      {"copy", COMMON_KEYS, "stream", "bytes", "memory", "from", "to", "measured"}},
    [GM_FORM_MEMSET] = {"a memset", {"memset", COMMON_KEYS, "stream", "to", "measured"}},
    [GM_FORM_TIME] = {"a kernel known by its time",
                      {"gpu", COMMON_KEYS, "stream", "share", "elementwise"}},
    [GM_FORM_HOST] = {"host work", {"host", COMMON_KEYS}},
    [GM_FORM_SYNCHRONIZE] = {"a synchronize step", {"synchronize", COMMON_KEYS}},
    [GM_FORM_WORK] = {"a kernel known by its work",
                      {"flops", COMMON_KEYS, "stream", "bytes", "pipe", "elementwise"}}};

_Noreturn static void refuse_formless(gm_task *task, const gm_yaml *step) {
    const char *hint =
        "give one of kernel, flops, bytes, gpu, copy, memset, host, synchronize or steps";
    for (size_t i = 0; i < step->count; i++) {
        gm_suggestion suggestion = {step->keys[i]->text};
        for (size_t form = 0; form < GM_COUNT(forms); form++)
            for (const char *const *key = forms[form].keys; *key; key++)
                gm_suggest(&suggestion, *key);
        if (!suggestion.best || strcmp(suggestion.best, suggestion.typed) != 0)
            gm_fail_hint(task, step->keys[i]->place, gm_suggestion_hint(task, &suggestion, hint),
                         "unknown key '%.80s' in a step", suggestion.typed);
    }
    gm_fail_hint(task, step->place, hint, "this step does not say what it does");
}

/* Work with no `flops`, as opposed to a copy whose `copy` is misspelt or missing. */
static bool is_bytes_alone(const gm_yaml *step) {
    size_t known = 0;
    for (const char *const *key = forms[GM_FORM_WORK].keys; *key; key++)
        known += gm_yaml_find(step, *key) != NULL;
    return known == step->count && gm_yaml_find(step, "bytes");
}

gm_step_form gm_form_of_step(gm_task *task, const gm_yaml *step) {
    const struct form *found = NULL;
    for (const struct form *form = forms; form < forms + GM_COUNT(forms); form++) {
        const gm_yaml *value = gm_yaml_find(step, form->keys[0]);
        if (value && found)
            gm_fail_hint(task, value->place, "make them two steps", "a step has both '%s' and '%s'",
                         found->keys[0], form->keys[0]);
        found = value ? form : found;
    }
    if (!found && !is_bytes_alone(step))
        refuse_formless(task, step);
    return found ? (gm_step_form)(found - forms) : GM_FORM_WORK;
}

/* `noun` is what each of its keys names. */
static void check_names(gm_task *task, const gm_yaml *holder, const char *key, const char *noun) {
    const gm_yaml *map = gm_yaml_find(holder, key);
    if (!map || map->kind == GM_YAML_NULL)
        return;
    gm_yaml_expect(task, map, GM_YAML_MAP, gm_format(task, "'%s'", key));
    for (size_t i = 0; i < map->count; i++)
        if (!gm_is_name(map->keys[i]->text))
            gm_fail_hint(task, map->keys[i]->place, "use letters, digits and underscores",
                         "'%.80s' cannot name %s", map->keys[i]->text, noun);
}

typedef struct checking {
    gm_task *task;
    const gm_yaml *root;
    bool is_capture;
    gm_kernel_visitor *visit;
    void *data;
} checking;

static void check_steps(const checking *job, const gm_yaml *steps, uint32_t depth) {
    gm_task *task = job->task;
    if (depth > GM_MAX_STEP_DEPTH)
        gm_fail(task, steps->place, "groups of steps are nested more than %d deep",
                GM_MAX_STEP_DEPTH);
    if (!gm_yaml_expect(task, steps, GM_YAML_LIST, "'steps'")->count && !job->is_capture)
        gm_fail_hint(task, steps->place, "add one, such as {gpu: 25 us}", "there are no steps");
    for (size_t i = 0; i < steps->count; i++) {
        const gm_yaml *step = gm_yaml_expect(task, steps->items[i], GM_YAML_MAP, "a step");
        gm_step_form form = gm_form_of_step(task, step);
        const gm_yaml *measured = gm_yaml_find(step, "measured");
        gm_yaml_check_keys(task, step, forms[form].keys, forms[form].what);
        check_names(task, step, "params", "a param");
        check_names(task, step, "at", "a buffer");
        if (measured && !job->is_capture)
            gm_fail_hint(task, measured->place, "take it out, or add 'captured: {gpu: NAME}'",
                         "only a capture says on which GPU a step was measured");
        if (form == GM_FORM_GROUP)
            check_steps(job, gm_yaml_find(step, "steps"), depth + 1);
        if (form == GM_FORM_KERNEL)
            job->visit(task, job->root, gm_yaml_find(step, "kernel"), job->data);
    }
}

static void check_captured(gm_task *task, const gm_yaml *captured) {
    static const char *const keys[] = {"command", "gpu", "device", "status", "time", "notes", NULL};
    gm_yaml_check_keys(task, captured, keys, "'captured'");
    if (gm_yaml_find(captured, "gpu") || gm_yaml_find(captured, "device"))
        gm_read_measuring_gpu(task, captured, "'captured'");
}

const gm_yaml *gm_read_pipeline_file(gm_task *task, const gm_source *source,
                                     gm_kernel_visitor *visit, void *data) {
    static const char *const keys[] = {"format", "pipeline",    "params",   "launch", "launch_cost",
                                       "steps",  "allocations", "captured", NULL};
    const char *what = "a pipeline file";
    const gm_yaml *root = gm_yaml_parse(task, source);
    gm_yaml_check_format(task, root, what);
    if (!gm_yaml_find(root, "steps") &&
        (gm_yaml_find(root, "kernel") || gm_yaml_find(root, "device")))
        gm_fail_hint(task, root->place,
                     "a kernel file goes to 'gpumodel analyze', and a device file to --device",
                     "this is not a pipeline file: it has no 'steps'");
    gm_yaml_check_keys(task, root, keys, what);
    check_names(task, root, "params", "a param");
    check_names(task, root, "allocations", "an allocation");
    const gm_yaml *captured = gm_yaml_find(root, "captured");
    if (captured)
        check_captured(task, captured);
    checking job = {
        .task = task, .root = root, .is_capture = captured != NULL, .visit = visit, .data = data};
    check_steps(&job, gm_yaml_require(task, root, "steps", what), 0);
    return root;
}
