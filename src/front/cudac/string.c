/* String literals: arrays of constant chars. */
#include "src/front/cudac/reader.h"

static gm_text bytes_of(gm_c_reader *reader, const gm_c_node *node) {
    gm_text bytes = {reader->task};
    for (const gm_c_token *at = node->token; at->kind == GM_C_STRING; at++) {
        if (at->text[0] != '"')
            GM_C_REFUSE(reader, "a raw string");
        gm_c_spend(&reader->parser, at->place, strlen(at->text) / 16);
        gm_c_read_string(&bytes, at);
    }
    gm_write(&bytes, "", 1);
    return bytes;
}

static const gm_c_type *chars(gm_task *task, uint64_t length) {
    return gm_c_derive(task, GM_C_ARRAY, gm_c_qualify(task, gm_c_scalar(GM_S8), GM_C_CONST),
                       length);
}

gm_c_value gm_c_lower_string(gm_c_reader *reader, const gm_c_node *node) {
    if (reader->index)
        GM_C_REFUSE(reader, "a string");
    gm_text bytes = bytes_of(reader, node);
    const gm_c_type *type = chars(reader->task, bytes.length);
    gm_variable variable = {.name = "a string",
                            .space = GM_SPACE_GLOBAL,
                            .fill = {GM_FILL_BYTES, GM_U8, .bytes = (const uint8_t *)bytes.bytes,
                                     .size = bytes.length}};
    return gm_c_locate(reader, gm_c_new_variable(reader, type, variable));
}

bool gm_c_takes_string(const gm_c_type *type, const gm_c_node *node) {
    return node->kind == GM_C_TEXT && type->kind == GM_C_ARRAY &&
           (type->target->scalar == GM_S8 || type->target->scalar == GM_U8);
}

gm_c_value gm_c_chars_of_string(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type) {
    gm_text bytes = bytes_of(reader, node);
    if (!type->length)
        type = gm_c_derive(reader->task, GM_C_ARRAY, type->target, bytes.length);
    if (bytes.length > type->length)
        GM_C_FAIL(reader, NULL, "this string needs %zu chars, with its final zero", bytes.length);
    gm_value *parts = gm_c_new_parts(reader, type);
    for (size_t i = 0; i < type->length; i++)
        parts[i] = gm_c_bits(reader, i < bytes.length ? (uint8_t)bytes.bytes[i] : 0);
    return gm_c_from_parts(type, parts);
}
