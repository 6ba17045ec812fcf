/* The bases, members and elements of records and arrays. */
#include "src/front/launches/objects/parts.h"

h_value gm_h_size_value(const h_type *type) {
    return gm_h_integer(GM_U64, gm_h_size(type));
}

h_values gm_h_one_value(h_reader *in, h_value value) {
    return (h_values){gm_copy(in->task, &value, 1, sizeof value), 1, 1};
}

h_value gm_h_temporary(h_reader *in, const h_type *type) {
    h_value location = gm_h_location(gm_h_new_object(in, type), type);
    location.is_temporary = true;
    return location;
}

/* Returns false where `base` is not among the bases of `record`. */
bool gm_h_find_base(h_reader *in, const h_record *record, const h_record *base, uint64_t *offset) {
    gm_h_spend(in, 1);
    if (!record || record == base)
        return record;
    GM_EACH (const h_field, field, record->fields) {
        if (!field->declaration && gm_h_find_base(in, field->type->record, base, offset)) {
            *offset += field->offset;
            return true;
        }
    }
    return false;
}

bool gm_h_has_member(const h_type *type, const char *name) {
    GM_EACH (h_declaration *const, member, type->record->declaration->members)
        if (gm_h_same((*member)->name, name) && (*member)->text.first)
            return true;
    return false;
}

size_t gm_h_part_count(const h_type *type) {
    if (!type->record)
        return type->doubt ? SIZE_MAX : type->count;
    return type->record->declaration->flags & H_UNION ? GM_MIN(type->record->fields.count, 1)
                                                      : type->record->fields.count;
}

h_value gm_h_part(h_value whole, size_t index) {
    const h_type *type = whole.type;
    if (!type->record)
        return gm_h_moved(whole, index * gm_h_size(type->element), type->element);
    return gm_h_moved(whole, type->record->fields.items[index].offset,
                      type->record->fields.items[index].type);
}
