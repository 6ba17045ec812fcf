/* Destructors, which are read for local variables and for `delete`. */
#include "src/front/launches/objects/parts.h"

void gm_h_destroy(h_reader *in, h_value location) {
    const h_record *record = location.type->record;
    h_value result;
    if (!record || record->declaration->token->is_library || !in->state.is_live)
        return;
    gm_h_spend(in, 1);
    const char *name = gm_format(in->task, "~%s", record->declaration->name);
    if (gm_h_has_member(location.type, name))
        gm_h_call_member(in, location, name, (h_values){0}, &result);
    for (size_t i = gm_h_part_count(location.type); i > 0; i--)
        gm_h_destroy(in, gm_h_part(location, i - 1));
}

void gm_h_unwind(h_reader *in, const h_scope *scope, const h_object *spared) {
    size_t passed = 0;
    for (const h_scope *at = in->scope; at && at != scope && in->state.is_live;
         at = at->outer, passed++)
        if (at->owns && at->value.category == H_LOCATION && at->value.object != spared)
            gm_h_destroy(in, at->value);
    gm_h_spend(in, passed / 16);
}
