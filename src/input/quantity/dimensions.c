#include "src/input/quantity/units.h"

#include "model/base/text.h"

#include <string.h>

static uint32_t extent(gm_task *task, gm_snippet text, gm_params params, const char *what) {
    return (uint32_t)gm_read_whole(task, text, GM_QUANTITY_NUMBER, params, 1, UINT32_MAX, what);
}

_Noreturn static void fail_count(gm_task *task, gm_place place, const char *what) {
    gm_fail_hint(task, place, "write 256, 32x8 or 8x8x4", "%s must have one, two or three extents",
                 what);
}

/* dimensions: 'dim3'? '(' extents ')' | '[' extents ']' | extents */
static gm_snippet unwrap(gm_task *task, gm_snippet whole) {
    const char *text = whole.text;
    size_t open = gm_blank_length(text);
    if (gm_starts_with(text + open, "dim3("))
        open += 4;
    if (text[open] != '(' && text[open] != '[')
        return whole;
    size_t close = open;
    for (long depth = 1; depth && text[++close];)
        depth += (strchr("([", text[close]) != NULL) - (strchr(")]", text[close]) != NULL);
    if (text[close] != (text[open] == '(' ? ')' : ']') ||
        text[close + 1 + gm_blank_length(text + close + 1)])
        return whole;
    return gm_snippet_part(task, whole, open + 1, close - open - 1);
}

/* An x separates only where an operator could stand, so a parameter may be called x. */
static size_t separator_length(const char *at, bool after_operand) {
    if (*at == ',' || (after_operand && (*at == 'x' || *at == 'X')))
        return 1;
    return strncmp(at, "\xc3\x97", 2) ? 0 : 2;
}

/* A name that is no param may be one with an x and more after it, as in MxK. */
static size_t name_length(const char *text, gm_params params) {
    size_t whole = gm_name_length(text), longest = 0;
    for (size_t i = 0; i < params.count; i++) {
        size_t length = strlen(params.items[i].name);
        if (gm_starts_with(text, params.items[i].name) && (length == whole || text[length] == 'x'))
            longest = GM_MAX(longest, length);
    }
    return longest && text[whole] != '(' ? longest : whole;
}

static size_t extent_length(const char *text, gm_params params, size_t *separator) {
    bool after_operand = false;
    long depth = 0;
    size_t at = gm_blank_length(text);
    while (text[at] && (depth || !separator_length(text + at, after_operand))) {
        size_t word = gm_number_length(text + at) + name_length(text + at, params);
        after_operand = word || text[at] == ')';
        depth += (text[at] == '(') - (text[at] == ')');
        at += word ? word : 1;
        at += gm_blank_length(text + at);
    }
    *separator = separator_length(text + at, after_operand);
    return at;
}

/* extents: expression (separator expression)* */
size_t gm_split_extents(gm_task *task, gm_snippet text, gm_params params, const char *what,
                        gm_snippet *parts, size_t most) {
    text = unwrap(task, text);
    size_t count = 0;
    for (size_t at = 0, separator = 1; separator && count < most; count++) {
        size_t length = extent_length(text.text + at, params, &separator);
        gm_snippet part = parts[count] = gm_snippet_part(task, text, at, length);
        if (at && text.text[at - 1] == ',' && *part.text == '0' &&
            strspn(part.text, "0123456789") == 3)
            gm_fail_hint(task, part.start, "write thousands with no separator, as in 1024",
                         "'%.80s' is ambiguous: in %s a comma separates x, y and z", text.text,
                         what);
        at += length + separator;
    }
    return count;
}

size_t gm_read_dimensions(gm_task *task, gm_snippet text, gm_params params, const char *what,
                          uint32_t extents[3]) {
    gm_snippet parts[4];
    size_t count = gm_split_extents(task, text, params, what, parts, GM_COUNT(parts));
    extents[0] = extents[1] = extents[2] = 1;
    for (size_t i = 0; i < count; i++) {
        if (i == 3 || !parts[i].text[gm_blank_length(parts[i].text)])
            fail_count(task, parts[i].start, what);
        extents[i] = extent(task, parts[i], params, what);
    }
    return count;
}

size_t gm_yaml_dimensions(gm_task *task, const gm_yaml *node, gm_params params, const char *what,
                          uint32_t extents[3]) {
    if (node->kind != GM_YAML_LIST)
        return gm_read_dimensions(task, gm_yaml_expression(task, node, what), params, what,
                                  extents);
    if (node->count < 1 || node->count > 3)
        fail_count(task, node->place, what);
    extents[0] = extents[1] = extents[2] = 1;
    for (size_t i = 0; i < node->count; i++)
        extents[i] = extent(task, gm_yaml_expression(task, node->items[i], what), params, what);
    return node->count;
}
