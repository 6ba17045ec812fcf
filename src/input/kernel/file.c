/* The keys of a kernel file. */
#include "src/input/kernel/measured.h"
#include "src/input/kernel/words.h"
#include "src/input/toolkit/flags.h"

#include <string.h>

enum { MOST_ENTRIES = 1024 };

#define COMMON_KEYS                                                                                \
    "format", "kernel", "params", "grid", "block", "cluster", "registers", "dynamic_smem"
#define SKETCH_KEYS "arrays", "body"
#define CODE_KEYS "args", "symbols", "defines", "includes", "flags"
#define SOURCE_KEYS "buffers", CODE_KEYS
#define RECORDED_KEYS                                                                              \
    "static_smem", "stack", "spills", "cooperative", "data_missing", "left_out", "notes", "measured"

gm_yaml gm_yaml_as_list(gm_task *task, const gm_yaml *node, const char *what) {
    if (!node || (node->kind == GM_YAML_NULL && !gm_same_letters(node->text, "null")))
        return (gm_yaml){GM_YAML_LIST};
    if (node->kind == GM_YAML_SCALAR || node->kind == GM_YAML_NULL)
        return (gm_yaml){GM_YAML_LIST, .count = 1, .items = gm_copy(task, &node, 1, sizeof node)};
    return *gm_yaml_expect(task, node, GM_YAML_LIST, what);
}

static void check_count(gm_task *task, const gm_yaml *node, const char *key) {
    if (node && node->count > MOST_ENTRIES)
        gm_fail(task, node->place, "'%s' has more than the limit of %d entries", key, MOST_ENTRIES);
}

/* A map from names in C, or NULL where there is none. */
static const gm_yaml *named_entries(gm_task *task, const gm_yaml *root, const char *key) {
    const gm_yaml *map = gm_yaml_find(root, key);
    if (!map || map->kind == GM_YAML_NULL)
        return NULL;
    gm_yaml_expect(task, map, GM_YAML_MAP, gm_format(task, "'%s'", key));
    check_count(task, map, key);
    for (size_t i = 0; i < map->count; i++) {
        const gm_yaml *name = map->keys[i];
        if (!gm_is_name(name->text))
            gm_fail_hint(task, name->place,
                         strpbrk(name->text, ":=")
                             ? "write 'name: value', with a space after the colon"
                             : "use letters, digits and underscores, as in C",
                         "'%.80s' cannot be a name in '%s'", name->text, key);
    }
    return map;
}

static void refuse_keys(gm_task *task, const gm_yaml *root, const char *const *keys,
                        const char *problem) {
    for (size_t i = 0; i < root->count; i++)
        for (const char *const *key = keys; *key; key++)
            if (strcmp(root->keys[i]->text, *key) == 0)
                gm_fail_hint(task, root->keys[i]->place,
                             "a sketch has 'arrays' and 'body'; a real kernel has 'source' and "
                             "'args'",
                             "'%s' %s", *key, problem);
}

static void check_array(gm_task *task, const gm_yaml *root, const gm_yaml *name,
                        const gm_yaml *array) {
    static const char *const keys[] = {"type", "shape", "space", "fill", NULL};
    const char *what = gm_format(task, "array '%s'", name->text);
    if (array->kind != GM_YAML_MAP)
        gm_fail_hint(task, array->place,
                     gm_format(task, "write '%s: {type: float, shape: n}'", name->text),
                     "%s needs a type and a shape", what);
    const gm_yaml *shape = gm_yaml_find(array, "shape");
    for (size_t i = 1; i < array->count; i++)
        if (array->items[i - 1] == shape && array->items[i]->kind == GM_YAML_NULL &&
            !gm_mentions("type space fill", array->keys[i]->text))
            gm_fail_hint(task, array->keys[i]->place, "put several extents in brackets: [n, m]",
                         "YAML ends the shape of %s at the comma", what);
    gm_yaml_check_keys(task, array, keys, what);
    gm_yaml_require(task, array, "type", what);
    gm_yaml_require(task, array, "shape", what);
    if (gm_yaml_find(gm_yaml_find(root, "params"), name->text))
        gm_fail_hint(task, name->place, "rename one of them", "'%s' is both a param and an array",
                     name->text);
}

static void check_body(gm_task *task, const gm_yaml *body) {
    if (body->kind == GM_YAML_LIST || body->kind == GM_YAML_MAP)
        gm_fail_hint(task, body->place, "write 'body: |', with the code indented below it",
                     "'body' must be text, but YAML reads it as a %s",
                     body->kind == GM_YAML_MAP ? "map" : "list");
    gm_yaml_text(task, body, "'body'");
}

static void check_sketch(gm_task *task, const gm_yaml *root) {
    refuse_keys(task, root, (const char *const[]){SOURCE_KEYS, RECORDED_KEYS, NULL},
                "needs 'source'");
    if (!gm_yaml_find(root, "body"))
        gm_fail_hint(task, root->place,
                     "add 'body: |' with CUDA C indented below it, or 'source: FILE.cu'",
                     "a kernel file needs 'body' or 'source'");
    check_body(task, gm_yaml_find(root, "body"));
    gm_yaml_require(task, root, "kernel", "a sketch");
    const gm_yaml *arrays = named_entries(task, root, "arrays");
    for (size_t i = 0; arrays && i < arrays->count; i++)
        check_array(task, root, arrays->keys[i], arrays->items[i]);
}

/* A kernel file may be someone else's, so analysing it must not run a program of theirs. */
static void check_flags(gm_task *task, const gm_yaml *root) {
    gm_yaml list = gm_yaml_as_list(task, gm_yaml_find(root, "flags"), "'flags'");
    const char **flags = GM_NEW(task, const char *, list.count);
    for (size_t i = 0; i < list.count; i++)
        flags[i] = gm_yaml_text(task, list.items[i], "an item of 'flags'");
    size_t at = gm_find_unsafe_flag(task, (gm_words){flags, list.count});
    if (at < list.count)
        gm_fail_hint(task, list.items[at]->place,
                     "other flags can make nvcc run a program or write a file; if you trust this "
                     "one, take it out and give it with --compiler-flag",
                     "a kernel file may give only flags that change the code, each with its "
                     "value, and '%.200s' is not one",
                     flags[at]);
}

static void check_source(gm_task *task, const gm_yaml *root) {
    static const char *const lists[] = {SOURCE_KEYS};
    refuse_keys(task, root, (const char *const[]){SKETCH_KEYS, NULL}, "cannot go with 'source'");
    gm_yaml_text(task, gm_yaml_find(root, "source"), "'source'");
    for (size_t i = 0; i < GM_COUNT(lists); i++)
        check_count(task, gm_yaml_find(root, lists[i]), lists[i]);
    check_flags(task, root);
}

static void check_without_ptx(gm_task *task, const gm_yaml *root) {
    static const char *const required[] = {"kernel", "grid", "block", "registers"};
    refuse_keys(task, root, (const char *const[]){"source", SKETCH_KEYS, CODE_KEYS, NULL},
                "cannot go with 'no_ptx'");
    gm_yaml_text(task, gm_yaml_find(root, "no_ptx"), "'no_ptx'");
    for (size_t i = 0; i < GM_COUNT(required); i++)
        gm_yaml_require(task, root, required[i], "a kernel with no PTX");
    named_entries(task, root, "buffers");
}

const gm_yaml *gm_read_kernel_file(gm_task *task, const gm_source *source) {
    static const char *const keys[] = {COMMON_KEYS, SKETCH_KEYS,   "source", SOURCE_KEYS,
                                       "no_ptx",    RECORDED_KEYS, NULL};
    const char *what = "a kernel file";
    const gm_yaml *root = gm_yaml_parse(task, source);
    if (gm_yaml_find(root, "pipeline") || gm_yaml_find(root, "extends"))
        gm_fail_hint(task, root->place,
                     "a pipeline file goes to 'gpumodel pipeline', and a device file to --device",
                     "this is not a kernel file");
    gm_yaml_check_format(task, root, what);
    gm_yaml_check_keys(task, root, keys, what);
    const gm_yaml *name = gm_yaml_find(root, "kernel");
    if (name)
        gm_yaml_text(task, name, "'kernel'");
    named_entries(task, root, "params");
    if (gm_yaml_find(root, "no_ptx"))
        check_without_ptx(task, root);
    else if (gm_yaml_find(root, "source"))
        check_source(task, root);
    else
        check_sketch(task, root);
    gm_read_measured_time(task, root);
    return root;
}
