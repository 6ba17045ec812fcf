/* What is no longer known after code that was not read, or a write through a pointer in doubt.
 *
 * Such a pointer can only lead to an object that has escaped: one whose address went to unread
 * code, or was lost when two paths joined. */
#include "src/front/launches/reader.h"

static void escape_function(h_reader *in, const h_callable *callable) {
    gm_h_spend(in, in->escaped_functions.count / 8);
    GM_EACH (const h_callable *, known, in->escaped_functions)
        if ((*known)->candidates.items[0] == callable->candidates.items[0] &&
            (*known)->closure == callable->closure)
            return;
    GM_PUSH(in->task, in->escaped_functions, callable);
}

void gm_h_escape(h_reader *in, const h_value *value) {
    h_object *object = value->object;
    if (value->category == H_VALUE && value->callable) {
        if (value->type->kind == H_IS_FUNCTION)
            escape_function(in, value->callable);
        else if (value->type->kind == H_IS_TENSOR)
            object = value->tensor->data;
        else
            GM_EACH (const h_value, item, value->list->values)
                gm_h_escape(in, item);
    }
    if (object && !object->is_escaped) {
        object->is_escaped = true;
        GM_PUSH(in->task, in->escaped, object);
    }
}

void gm_h_escape_contents(h_reader *in, const h_contents *contents) {
    gm_h_spend(in, contents->runs.count / 8);
    GM_EACH (const h_run, run, contents->runs)
        gm_h_escape(in, &run->value);
}

/* Other code may fill a tensor, but does not put another in its variable. */
static bool is_constant(const h_object *object) {
    return object->is_const || (object->type && object->type->kind == H_IS_TENSOR);
}

void gm_h_forget_range(h_reader *in, h_object *object, uint64_t offset, uint64_t end,
                       const h_doubt *why) {
    const h_contents *old = gm_h_contents(in, object);
    for (size_t i = gm_h_first_run(old, offset);
         i < old->runs.count && old->runs.items[i].offset < end; i++)
        gm_h_escape(in, &old->runs.items[i].value);
    gm_h_note_write(in, object, NULL, (h_run){0});
    if (is_constant(object) || !in->state.is_live ||
        (!old->runs.count && old->rest && old->rest->reason && !object->is_variable &&
         old->written && old->rest != object->supplied))
        return;
    h_contents *contents = gm_h_change_contents(in, object);
    gm_h_clear(in, contents, offset, end);
    bool is_whole = !offset && !object->bytes_doubt && end >= object->bytes;
    contents->rest = is_whole ? why : gm_h_either(in, why, contents->rest);
}

void gm_h_forget_escaped(h_reader *in, bool variables_only, const h_doubt *why) {
    /* The list grows as the pointers in these objects are forgotten. */
    for (size_t i = 0; i < in->escaped.count; i++) {
        h_object *object = in->escaped.items[i];
        gm_h_spend(in, i % 4 == 0);
        bool has_something = gm_h_contents(in, object)->runs.count || in->counter_count;
        if ((object->is_variable || !variables_only) && has_something)
            gm_h_forget_range(in, object, 0, UINT64_MAX, why);
    }
}

void gm_h_forget_escaped_buffers(h_reader *in, const h_doubt *why) {
    for (size_t i = 0; i < in->escaped.count; i++) {
        gm_h_spend(in, i % 4 == 0);
        if (in->escaped.items[i]->memory != GM_HOST_PAGEABLE)
            gm_h_forget_range(in, in->escaped.items[i], 0, UINT64_MAX, why);
    }
}

/* Returns false where it leads to no object. */
static bool reach_of(const h_value *value, h_object **object, uint64_t *offset, uint64_t *end) {
    bool is_tensor = value->category == H_VALUE && value->type->kind == H_IS_TENSOR;
    *object = is_tensor && value->tensor ? value->tensor->data : value->object;
    uint64_t bytes = value->category == H_LOCATION && value->type->kind != H_IS_OPAQUE
                         ? gm_h_size(value->type)
                         : value->extent;
    bool is_part = bytes && !value->doubt && value->bits < H_ALL_BYTES;
    *offset = is_part ? value->bits : 0;
    *end = is_part ? value->bits + bytes : UINT64_MAX;
    return *object;
}

void gm_h_forget(h_reader *in, h_value value, bool is_kept, const h_doubt *why) {
    h_values waiting = {0};
    uint32_t visit = ++in->visit;
    GM_PUSH(in->task, waiting, value);
    for (size_t next = 0; next < waiting.count; next++) {
        h_value at = waiting.items[next];
        bool is_pointer = at.category == H_VALUE && at.type->kind == H_IS_POINTER;
        bool is_const = is_pointer ? at.type->element->is_const
                                   : at.category == H_LOCATION && at.type->is_const;
        h_object *object;
        uint64_t offset, end;
        if (!reach_of(&at, &object, &offset, &end)) {
            if (at.doubt && !is_const && (is_pointer || at.category == H_LOCATION))
                gm_h_forget_escaped(in, false, why);
            continue;
        }
        if (is_kept && !is_const)
            gm_h_escape(in, &at);
        const h_contents *contents = gm_h_contents(in, object);
        gm_h_spend(in, 1 + contents->runs.count / 8);
        for (size_t i = gm_h_first_run(contents, offset);
             object->visit != visit && i < contents->runs.count &&
             contents->runs.items[i].offset < end;
             i++)
            if (contents->runs.items[i].value.type->kind != H_IS_NUMBER)
                GM_PUSH(in->task, waiting, contents->runs.items[i].value);
        if (!is_const)
            gm_h_forget_range(in, object, offset, end, why);
        else if (next)
            object->visit = visit;
    }
}
