/* Finds where a template's arguments end, by their tokens alone. */
#include "src/front/cudac/outline.h"

enum { MAX_ANGLE_TOKENS = 1024 };

/* Names are not known here. With a space on each side, a "<" inside a list is a comparison. */
static bool opens_angles(const gm_c_token *at) {
    return gm_c_is(at, "<") && at[-1].kind == GM_C_WORD &&
           (!at->follows_space || !at[1].follows_space || gm_c_is(at - 1, "template"));
}

const gm_c_token *gm_c_argument_end(gm_task *task, const gm_c_token *at) {
    const gm_c_token *first = at;
    for (int depth = 0; at - first < MAX_ANGLE_TOKENS;) {
        if (at->kind == GM_C_END || gm_c_among(at->text, "; ) ] } __global__ __device__"))
            return NULL;
        depth += opens_angles(at);
        depth -= gm_c_is(at, ">") + 2 * gm_c_is(at, ">>");
        if (depth < 0 || (!depth && gm_c_is(at, ",")))
            return at;
        at = gm_c_among(at->text, "( [ {") ? gm_c_after_brackets(task, at) : at + 1;
    }
    return NULL;
}

const gm_c_token *gm_c_after_angles(gm_task *task, const gm_c_token *open) {
    const gm_c_token *at = open;
    do
        at = gm_c_argument_end(task, at + 1);
    while (at && gm_c_is(at, ",") && at - open < MAX_ANGLE_TOKENS);
    return at && !gm_c_is(at, ",") ? at + 1 : NULL;
}

const gm_c_token *gm_c_list_item_end(gm_task *task, const gm_c_token *at) {
    for (bool has_open_angle = false; at->kind != GM_C_END && !gm_c_among(at->text, ", ; ) }");) {
        bool opens = gm_c_is(at, "<") && !has_open_angle;
        const gm_c_token *after = opens ? gm_c_after_angles(task, at) : NULL;
        has_open_angle |= opens && !after;
        at = after ? after : gm_c_among(at->text, "( [ {") ? gm_c_after_brackets(task, at) : at + 1;
    }
    return at;
}
