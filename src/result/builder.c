#include "model/base/text.h"
#include "src/result/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *attach(gm_task *task, json_t *parent, const char *key, json_t *value) {
    if (key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value))
        gm_fail_no_memory(task);
    return value;
}

/* The object that holds the last name of `*path`, to which `*path` is advanced. */
static json_t *parent_of(gm_node node, const char **path) {
    json_t *parent = node.json;
    for (const char *dot; *path && (dot = strchr(*path, '.')); *path = dot + 1) {
        const char *key = gm_substring(node.task, *path, (size_t)(dot - *path));
        json_t *child = json_object_get(parent, key);
        parent = json_is_object(child) ? child : attach(node.task, parent, key, json_object());
    }
    return parent;
}

void gm_put_number(gm_node node, const char *path, double value) {
    json_t *parent = parent_of(node, &path);
    attach(node.task, parent, path, isfinite(value) ? json_real(value) : json_null());
}

void gm_put_count(gm_node node, const char *path, double value) {
    if (!(fabs(value) < 0x1p63)) {
        gm_put_number(node, path, value);
        return;
    }
    json_t *parent = parent_of(node, &path);
    attach(node.task, parent, path, json_integer(llround(value)));
}

void gm_put_flag(gm_node node, const char *path, bool value) {
    json_t *parent = parent_of(node, &path);
    attach(node.task, parent, path, json_boolean(value));
}

void gm_put_text(gm_node node, const char *path, const char *text) {
    json_t *parent = parent_of(node, &path);
    json_t *value = text ? json_string_nocheck(gm_valid_utf8(node.task, text)) : json_null();
    attach(node.task, parent, path, value);
}

static gm_node put_container(gm_node node, const char *path, json_t *(*make)(void)) {
    json_t *parent = parent_of(node, &path);
    json_t *present = path ? json_object_get(parent, path) : NULL;
    if (json_is_object(present) || json_is_array(present))
        return (gm_node){node.task, present};
    return (gm_node){node.task, attach(node.task, parent, path, make())};
}

gm_node gm_put_object(gm_node node, const char *path) {
    return put_container(node, path, json_object);
}

gm_node gm_put_list(gm_node node, const char *path) {
    return put_container(node, path, json_array);
}

void gm_put_extents(gm_node node, const char *path, const uint32_t extents[3]) {
    gm_put_text(node, path, NULL);
    for (int axis = 0; axis < 3 && extents[0]; axis++)
        gm_put_count(gm_put_list(node, path), NULL, extents[axis]);
}

gm_node gm_add_object(gm_node node, const char *path) {
    return gm_put_object(gm_put_list(node, path), NULL);
}

void gm_add_text(gm_node node, const char *path, const char *text) {
    gm_put_text(gm_put_list(node, path), NULL, text);
}

void gm_put_failure(gm_node root, const char *reason) {
    gm_add_text(root, "failures", reason);
}

static void release_json(void *json) {
    json_decref(json);
}

void gm_defer_json(gm_task *task, json_t *json) {
    gm_defer(task, release_json, json);
}

typedef struct answering {
    const char *command;
    gm_answer_work *work;
    void *data;
    bool wanted;
    gm_result *result;
} answering;

static void build_answer(gm_task *task, void *data) {
    answering *job = data;
    if (!job->wanted)
        gm_fail(task, GM_NOWHERE, "the pointer that receives the result is NULL");
    job->result = calloc(1, sizeof *job->result);
    if (!job->result)
        gm_fail_no_memory(task);
    job->result->root = json_object();
    if (!job->result->root)
        gm_fail_no_memory(task);
    gm_node root = {task, job->result->root};
    gm_put_count(root, "format", GM_RESULT_FORMAT);
    gm_put_text(root, "command", job->command);
    gm_put_list(root, "failures");
    job->work(task, root, job->data);
    gm_check_cancel(task); /* the work may have taken a cancelled part for one that failed */
}

gm_status gm_answer(const char *command, gm_answer_work *work, void *data, gm_result **result,
                    gm_error *error) {
    gm_arena arena = {0};
    answering job = {command, work, data, result != NULL};
    gm_status status = gm_run(&arena, build_answer, &job, error);
    gm_release(&arena);
    if (status != GM_OK)
        gm_result_free(job.result);
    if (result)
        *result = status == GM_OK ? job.result : NULL;
    return status;
}

typedef struct writing {
    gm_text_work *work;
    const void *data;
    char **text;
} writing;

static void write_answer(gm_task *task, void *data) {
    const writing *job = data;
    if (!job->text)
        gm_fail(task, GM_NOWHERE, "the pointer that receives the text is NULL");
    *job->text = NULL;
    const char *text = job->work(task, job->data);
    gm_check_cancel(task);
    *job->text = strdup(text);
    if (!*job->text)
        gm_fail_no_memory(task);
}

gm_status gm_answer_text(gm_text_work *work, const void *data, char **text, gm_error *error) {
    gm_arena arena = {0};
    gm_status status = gm_run(&arena, write_answer, &(writing){work, data, text}, error);
    gm_release(&arena);
    return status;
}

void gm_read_options(gm_task *task, void *known, size_t known_size, const void *given) {
    memset(known, 0, known_size);
    if (!given)
        return;
    size_t size;
    memcpy(&size, given, sizeof size);
    /* A struct may stop early, but not inside a pointer. With no member at all, its size is
     * likely that of a pointer to it. */
    if (size <= sizeof size || size % sizeof size || size > 4096)
        gm_fail_hint(task, GM_NOWHERE, "zero the struct, then set its size field to its sizeof",
                     "the options' size field is %zu", size);
    memcpy(known, given, GM_MIN(size, known_size));
    for (size_t i = known_size; i < size; i++)
        if (((const char *)given)[i])
            gm_fail_hint(task, GM_NOWHERE, "run with the library that the program was built for",
                         "an option is set that gpumodel " GM_VERSION_TEXT " does not have");
}
