#include "src/front/cudac/unmodelled.h"

#include "src/front/cudac/reader.h"

typedef GM_LIST(gm_value) operands;

static void add_operands(gm_c_reader *reader, operands *all, const gm_c_node *list) {
    GM_EACH (const gm_c_node *const, item, list->items) {
        if ((*item)->kind == GM_C_TEXT)
            continue;
        gm_c_value value = gm_c_read(reader, gm_c_lower(reader, *item));
        for (uint64_t i = 0, count = gm_c_scalar_count(value.type); i < count; i++)
            GM_PUSH(reader->task, *all, gm_c_parts(&value)[i]);
    }
}

/* The arguments are worked out, but the call itself is only named. */
static gm_c_value unmodelled(gm_c_reader *reader, const gm_c_node *node, gm_inst inst) {
    operands all = {0};
    if (node->b)
        add_operands(reader, &all, node->b);
    add_operands(reader, &all, node);
    inst.op = GM_OP_UNMODELLED;
    inst.sources = all.items;
    inst.source_count = (uint32_t)all.count;
    return gm_c_temporary(inst.type, gm_c_compute(reader, inst));
}

gm_c_value gm_c_call_printf(gm_c_reader *reader, const gm_c_node *node) {
    return unmodelled(reader, node,
                      (gm_inst){.type = GM_S32, .mode = GM_AFFECTS_TIME, .text = "printf"});
}

gm_c_value gm_c_call_runtime(gm_c_reader *reader, const gm_c_node *node, const char *verb,
                             const char *name) {
    const char *text = gm_format(reader->task, "%s %s", verb, name);
    return unmodelled(reader, node,
                      (gm_inst){.type = GM_U64, .mode = GM_AFFECTS_ALL, .text = text});
}
