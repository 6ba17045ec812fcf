/* Copying and assignment. */
#include "src/front/launches/objects/parts.h"

/* Whether a copy of it is more than a copy of its bytes. */
static bool copies_itself(h_reader *in, const h_type *type) {
    while (type->kind == H_IS_ARRAY)
        type = type->element;
    gm_h_spend(in, 1);
    if (!type->record)
        return false;
    GM_EACH (h_declaration *const, member, type->record->declaration->members)
        if ((*member)->text.first && (*member)->parameters.count == 1 &&
            (*member)->parameters.items[0]->type->kind == H_REFERENCE &&
            gm_h_among((*member)->name, "() operator="))
            return true;
    GM_EACH (const h_field, field, type->record->fields)
        if (copies_itself(in, field->type))
            return true;
    return false;
}

/* What a move leaves behind is not known, but nothing has escaped by it. */
static void leave_moved(h_reader *in, h_value from) {
    if (from.doubt || from.object->is_const)
        return;
    h_contents *contents = gm_h_change_contents(in, from.object);
    gm_h_clear(in, contents, from.bits, from.bits + gm_h_size(from.type));
    contents->rest = gm_h_doubt(in, "what is left after a move");
}

/* `copy` is what initialises or assigns one part. */
void gm_h_copy_parts(h_reader *in, h_value to, h_value from,
                     void (*copy)(h_reader *, h_value, h_value)) {
    from.type = to.type;
    if (from.is_temporary && from.object && copy == gm_h_initialise)
        from.object->is_transient = false; /* it was made in its new place */
    if (from.is_temporary || !copies_itself(in, to.type)) {
        gm_h_copy_bytes(in, to, from, gm_h_size_value(to.type));
        if (from.is_temporary && from.object && from.object->is_variable &&
            copies_itself(in, to.type))
            leave_moved(in, from);
    } else if (gm_h_part_count(to.type) > MAX_CONSTRUCTED) {
        gm_h_forget(in, to, false, gm_h_doubt(in, "an element of a long array"));
    } else {
        for (size_t i = 0; i < gm_h_part_count(to.type); i++) {
            if (gm_h_part(to, i).type->record || gm_h_part(to, i).type->kind == H_IS_ARRAY)
                copy(in, gm_h_part(to, i), gm_h_part(from, i));
            else
                gm_h_copy_bytes(in, gm_h_part(to, i), gm_h_part(from, i),
                                gm_h_size_value(gm_h_part(to, i).type));
        }
    }
}

/* A container of the library takes over the memory of one that goes away. */
static bool is_library_move(const h_type *type, const h_value *value) {
    return value->is_temporary && type->record == value->type->record &&
           type->record->declaration->token->is_library;
}

void gm_h_assign(h_reader *in, h_value location, h_value value) {
    const h_type *type = location.type;
    h_value result;
    if (location.category != H_LOCATION) {
        gm_h_hand_over(in, value, gm_h_doubt(in, "an assignment that was not read"));
    } else if (!gm_h_is_aggregate(type)) {
        gm_h_store(in, location, gm_h_convert(in, value, gm_h_with_const(in, type, false)));
    } else if (!type->record || value.type->kind == H_IS_LIST ||
               !gm_h_has_member(type, "operator=") || is_library_move(type, &value) ||
               !gm_h_call_member(in, location, "operator=", gm_h_one_value(in, value), &result)) {
        if (!gm_h_same_type(type, value.type))
            value = gm_h_convert(in, value, type);
        gm_h_copy_parts(in, location, value, gm_h_assign);
    }
}
