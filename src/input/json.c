#include "src/input/json.h"

#include "model/base/text.h"
#include "src/result/result.h"

#include <errno.h>
#include <string.h>

enum { MOST_VALUES = 6000000 };

static void check_size(gm_task *task, const gm_source *source) {
    size_t cost = 0;
    for (const char *at = source->text; (at = strpbrk(at, ",{[")) != NULL; at++)
        if ((cost += *at == ',' ? 1 : 2) > MOST_VALUES)
            gm_fail(task, (gm_place){source}, "the JSON is over the limit of about %d values",
                    MOST_VALUES);
}

static json_t *load(gm_task *task, const gm_source *source, size_t flags, json_error_t *error,
                    bool *lacked_memory) {
    errno = 0;
    json_t *root = json_loadb(source->text, source->size, flags, error);
    *lacked_memory = errno == ENOMEM;
    gm_defer_json(task, root);
    return root;
}

/* Short of memory, Jansson may blame the text, or drop a character from it. malloc() can also set
 * errno and then succeed, so a second reading decides. */
gm_parsed_json gm_parse_json(gm_task *task, const gm_source *source, size_t flags) {
    check_size(task, source);
    json_error_t error;
    bool lacked_memory;
    json_t *root = load(task, source, flags, &error, &lacked_memory);
    if (lacked_memory &&
        !(root && json_equal(root, load(task, source, flags, &error, &lacked_memory))))
        gm_fail_no_memory(task);
    if (root)
        return (gm_parsed_json){root};
    return (gm_parsed_json){
        NULL,
        gm_format(task, "%s", error.text),
        {source, (uint32_t)GM_MAX(error.line, 1), (uint32_t)GM_MAX(error.column, 1)}};
}
