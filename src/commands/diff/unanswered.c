/* The launches that one side of `diff`, or both, could not answer. One that had an answer and has
 * lost it is a failure, since the change may hide behind that. The others are only listed, so that
 * a project can be guarded in the part that answers. */
#include "src/commands/diff/diff.h"

#include "model/base/text.h"

#include <math.h>

gm_standing gm_unanswered_standing(const char *name, const char *reason) {
    return (gm_standing){.name = name,
                         .identity = name,
                         .arch = "",
                         .threads = NAN,
                         .blocks = NAN,
                         .warps = NAN,
                         .spill_bytes = NAN,
                         .stack_bytes = NAN,
                         .time_us = NAN,
                         .unanswered = reason};
}

gm_standing gm_failed_standing(gm_task *task, const char *name, const gm_error *error) {
    const size_t longest = 300;
    gm_text reason = {task};
    if (error->line && *error->file != '-')
        gm_print(&reason, "%s:%u: ", gm_file_name(error->file), error->line);
    for (const char *at = error->message; *at && reason.length < longest; at += *at == '\n') {
        at += strspn(at, " ");
        size_t length = strcspn(at, "\n");
        gm_print(&reason, "%s%.*s", at == error->message ? "" : " ", (int)length, at);
        at += length;
    }
    gm_standing one = gm_unanswered_standing(name, gm_text_string(&reason));
    one.error = gm_copy(task, error, 1, sizeof *error);
    return one;
}

/* `side` is the one that has no answer. A loop's launches are told once, and counted. Returns
 * whether this is the first. */
static bool put_one(gm_node root, gm_names *told, const gm_standing *one, const char *side,
                    const char *reason) {
    const char *key =
        gm_format(root.task, "%s %u %s %s", gm_label_of(root.task, one), one->line, side, reason);
    json_t *earlier = gm_names_find(told, key, strlen(key));
    if (earlier) {
        gm_put_count((gm_node){root.task, earlier}, "launches",
                     gm_get_number(earlier, "launches") + 1);
        return false;
    }
    gm_node entry = gm_put_standing(root, "unanswered", one);
    gm_put_text(entry, "side", side);
    gm_put_text(entry, "reason", reason);
    gm_put_count(entry, "launches", one->name && !one->is_unlaunched);
    gm_names_set(root.task, told, key, strlen(key), entry.json);
    return true;
}

void gm_put_unanswered(gm_node root, gm_standings before, gm_standings after, bool is_strict) {
    gm_task *task = root.task;
    gm_names told = {0};
    bool *was_answered = GM_NEW(task, bool, after.count);
    GM_EACH (const gm_standing, one, before)
        if (!one->unanswered && one->partner)
            was_answered[one->partner - after.items] = true;
    GM_EACH (const gm_standing, one, after) {
        const char *old_reason = one->partner ? one->partner->unanswered : NULL;
        const char *reason = one->unanswered ? one->unanswered : old_reason;
        if (!reason)
            continue;
        const char *label = gm_label_of(task, one);
        bool is_lost = one->unanswered && was_answered[one - after.items];
        const char *side = old_reason && !is_lost ? "both" : "new";
        if (!put_one(root, &told, one, one->unanswered ? side : "old", reason))
            continue;
        if (is_lost)
            gm_put_problem(root, gm_format(task, "%s no longer has an answer", label));
        else if (is_strict)
            gm_put_failure(root, gm_format(task, "%s is not compared: %s", label, reason));
    }
}
