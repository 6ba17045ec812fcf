#include "src/input/kernel/keywords.h"

#include "model/base/units.h"
#include "src/input/quantity/units.h"

#include <string.h>

bool gm_is_call_of(const char *text, const char *name) {
    if (!gm_starts_with(text, name))
        return false;
    text += strlen(name);
    return text[gm_blank_length(text)] == '(';
}

static const char *example_hint(const gm_keyword_call *call) {
    return gm_format(call->context->task, "write it in quotes, as in '%s'", call->form->example);
}

static size_t position_of(gm_task *task, gm_snippet word, const char *what,
                          const char *const *names, size_t count) {
    gm_suggestion suggestion = {word.text};
    for (size_t i = 0; i < count; i++) {
        if (gm_same_letters(word.text, names[i]))
            return i;
        gm_suggest(&suggestion, names[i]);
    }
    const char *all = gm_format(task, "write %s", gm_show_series(task, names, count, "or"));
    gm_fail_hint(task, word.start,
                 gm_is_digit(*word.text) ? all : gm_suggestion_hint(task, &suggestion, all),
                 "'%.60s' is not %s", word.text, what);
}

static void take_keyword(gm_keyword_call *call, gm_snippet text) {
    gm_task *task = call->context->task;
    const gm_call_form *form = call->form;
    gm_assignment given = gm_split_assignment(task, text);
    if (!given.name.text || !*given.value.text)
        gm_fail_hint(task, text.start, example_hint(call), "expected KEY=VALUE, not '%.60s'",
                     text.text);
    size_t key = position_of(task, given.name, gm_format(task, "a key of %s()", form->name),
                             form->keys, form->key_count);
    if (call->values[key].text)
        gm_fail(task, given.name.start, "'%s' is given twice", form->keys[key]);
    call->values[key] = given.value;
}

gm_keyword_call gm_read_call(const gm_kernel_context *context, gm_snippet text,
                             const gm_call_form *form) {
    gm_task *task = context->task;
    gm_keyword_call call = {.context = context,
                            .form = form,
                            .whole = text,
                            .values = GM_NEW(task, gm_snippet, form->key_count)};
    size_t open = strcspn(text.text, "("), close = strlen(text.text) - 1;
    if (text.text[close] != ')')
        gm_fail_hint(task, text.start, example_hint(&call), "%s( has no closing ')'", form->name);
    gm_snippet inside = gm_snippet_part(task, text, open + 1, close - open - 1);
    gm_snippets parts = gm_split(task, inside, ',', SIZE_MAX);
    call.buffer = parts.items[0];
    if (!*call.buffer.text || gm_split_assignment(task, call.buffer).name.text)
        gm_fail_hint(task, call.buffer.start, example_hint(&call), "%s() takes a buffer first",
                     form->name);
    for (size_t i = 1; i < parts.count; i++)
        take_keyword(&call, parts.items[i]);
    return call;
}

gm_place gm_keyword_place(const gm_keyword_call *call, size_t key) {
    return call->values[key].text ? call->values[key].start : call->whole.start;
}

void gm_require_keyword(const gm_keyword_call *call, size_t key) {
    if (!call->values[key].text)
        gm_fail_hint(call->context->task, call->whole.start, example_hint(call), "%s() needs '%s'",
                     call->form->name, call->form->keys[key]);
}

size_t gm_keyword_choice(const gm_keyword_call *call, size_t key, gm_snippet word,
                         const char *const *names, size_t count) {
    gm_task *task = call->context->task;
    const char *what = gm_format(task, "a value of '%s'", call->form->keys[key]);
    return word.text ? position_of(task, word, what, names, count) : 0;
}

/* A stride may be 0, so 0x64 is two numbers here. */
static gm_snippet in_decimal(gm_task *task, gm_snippet text) {
    char *copy = gm_substring(task, text.text, strlen(text.text));
    for (char *zero = copy; (zero = strstr(zero, "0x")); zero++)
        if (zero == copy || zero[-1] == 'x' || zero[-1] == ',')
            zero[1] = ',';
    text.text = copy;
    return text;
}

uint32_t gm_keyword_extents(const gm_keyword_call *call, size_t key, uint64_t *extents,
                            uint32_t most) {
    gm_task *task = call->context->task;
    gm_params params = call->context->bound->params;
    if (!call->values[key].text)
        return 0;
    const char *what = gm_format(task, "'%s'", call->form->keys[key]);
    gm_snippet parts[GM_TENSOR_MAX_RANK + 1];
    size_t count =
        gm_split_extents(task, in_decimal(task, call->values[key]), params, what, parts, most + 1);
    if (count > most)
        gm_fail(task, parts[most].start, "%s has more than %u axes", what, most);
    for (size_t i = 0; i < count; i++)
        extents[count - 1 - i] =
            (uint64_t)gm_read_whole(task, parts[i], GM_QUANTITY_NUMBER, params, 0, 1LL << 48, what);
    return (uint32_t)count;
}

void gm_spell_extents(gm_text *text, const char *key, const uint64_t *extents, uint32_t count) {
    gm_print(text, ", %s=", key);
    for (uint32_t axis = count; axis-- > 0;)
        gm_print(text, "%llu%s", (unsigned long long)extents[axis], axis ? "x" : "");
}
