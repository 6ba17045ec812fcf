/* String literals, as constant arrays. The letters are kept only of short and plain ones. */
#include "src/front/launches/reader.h"

enum { MAX_LETTERS = 64 };

/* Returns false where it is anything but plain letters and one-letter escapes. */
static bool spell(h_span text, gm_text *letters) {
    static const char escapes[] = "nt\\\"0", meanings[] = "\n\t\\\"";
    for (const h_token *token = text.first; token < text.end; token++) {
        if (token->text[0] != '"')
            return false;
        for (const char *at = token->text + 1; at[0] && at[1]; at++) {
            bool is_escape = *at == '\\';
            const char *escape = is_escape ? strchr(escapes, *++at) : NULL;
            if (is_escape && (!escape || (*escape == '0' && gm_is_digit(at[1]))))
                return false;
            gm_write(letters, escape ? &meanings[escape - escapes] : at, 1);
        }
    }
    return true;
}

static h_object *new_string(h_reader *in, h_span text) {
    const h_type *letter = gm_h_with_const(in, gm_h_number_type(GM_S8), true);
    gm_text letters = {in->task};
    bool is_plain = spell(text, &letters);
    gm_h_spend(in, letters.length / 16);
    h_value length = gm_h_integer(GM_U64, letters.length + 1);
    const h_doubt *unread = gm_h_doubt(in, "the letters of a string");
    length.doubt = is_plain ? NULL : unread;
    h_object *object = gm_h_new_object(in, gm_h_array_of(in, letter, length));
    h_contents *contents = gm_h_change_contents(in, object);
    contents->rest = unread;
    for (size_t i = 0; is_plain && letters.length <= MAX_LETTERS && i <= letters.length; i++) {
        h_value value = gm_h_integer(GM_S8, (unsigned char)gm_text_string(&letters)[i]);
        gm_h_put_run(in, contents, (h_run){i, 1, .value = value});
    }
    object->bytes_doubt = length.doubt;
    object->is_const = true;
    gm_h_make_initial(in, object->id);
    return object;
}

h_value gm_h_string(h_reader *in, const h_node *literal) {
    uint64_t key = (uintptr_t)literal, *known = gm_map_find(&in->strings, key);
    h_object *object = known ? in->objects.items[*known] : new_string(in, literal->span);
    *gm_map_at(in->task, &in->strings, key) = object->id;
    return gm_h_location(object, object->type);
}
