/* Why values are not known. */
#include "src/front/launches/reader.h"

const h_doubt *gm_h_doubt_of(h_reader *in, h_cause cause) {
    const h_cause *kept = gm_copy(in->task, &cause, 1, sizeof cause);
    h_doubt *doubt = GM_NEW(in->task, h_doubt, 1);
    if (cause.scalar)
        doubt->open[doubt->count++] = kept;
    else
        doubt->reason = kept;
    return doubt;
}

const h_doubt *gm_h_doubt(h_reader *in, const char *format, ...) {
    gm_text text = {in->task};
    va_list arguments;
    va_start(arguments, format);
    gm_vprint(&text, format, arguments);
    va_end(arguments);
    return gm_h_doubt_of(in, (h_cause){gm_text_string(&text), in->site->place});
}

const h_doubt *gm_h_final_doubt(h_reader *in, const char *text) {
    return gm_h_doubt_of(in, (h_cause){text, in->site->place, .is_final = true});
}

static bool has_scalar(const h_doubt *doubt, const h_scalar *scalar) {
    for (size_t i = 0; i < doubt->count; i++)
        if (doubt->open[i]->scalar == scalar)
            return true;
    return false;
}

/* Scalars beyond the limit are left out: they are asked for once the others are given. */
const h_doubt *gm_h_either(h_reader *in, const h_doubt *a, const h_doubt *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    h_doubt both = *a;
    if (b->reason && (!a->reason || (b->reason->is_final && !a->reason->is_final)))
        both.reason = b->reason;
    for (size_t i = 0; i < b->count && both.count < H_MAX_OPEN; i++)
        if (!has_scalar(a, b->open[i]->scalar))
            both.open[both.count++] = b->open[i];
    if (both.reason == a->reason && both.count == a->count)
        return a;
    return gm_copy(in->task, &both, 1, sizeof both);
}
