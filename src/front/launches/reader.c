/* A reader, and the bounds on its work. */
#include "src/front/launches/reader.h"

enum { MAX_EFFORT = 3000000, MAX_BYTES = 192 << 20 };

static size_t bytes_allowed(const h_reader *in) {
    return GM_MIN((size_t)MAX_BYTES, in->survey->bytes_left);
}

static size_t effort_allowed(const h_reader *in) {
    return GM_MIN((size_t)MAX_EFFORT, in->survey->effort_left);
}

void gm_h_spend(h_reader *in, size_t effort) {
    if (effort <= effort_allowed(in) - in->effort && in->task->arena->total <= bytes_allowed(in)) {
        in->effort += effort;
        return;
    }
    in->has_given_up = true;
    gm_fail(in->task, in->site->place, "the host code is too long to read");
}

bool gm_h_is_weary(const h_reader *in) {
    return in->survey->is_weary || in->effort > effort_allowed(in) / 4 ||
           in->task->arena->total > bytes_allowed(in) / 4;
}

void gm_h_visit(h_reader *in, const h_token *token) {
    if (!token->is_library && token->kind != GM_C_END)
        in->site = token;
}

typedef struct job {
    h_reader *in;
    void (*work)(h_reader *, void *);
    void *data;
} job;

static void start(gm_task *task, void *data) {
    const job *it = data;
    it->in->task = task;
    it->work(it->in, it->data);
}

bool gm_h_with_reader(h_reader *in, h_survey *survey, gm_task *task,
                      void (*work)(h_reader *, void *), void *data) {
    *in = (h_reader){.task = task,
                     .survey = survey,
                     .file = survey->file,
                     .state.is_live = true,
                     .call = GM_NEW(task, h_call, 1),
                     .site = survey->file->text.first,
                     .epoch = 1,
                     .is_skipped = GM_NEW(task, bool, survey->file->declaration_count),
                     .is_called = GM_NEW(task, bool, survey->file->declaration_count)};
    in->scope = gm_h_start_scope(in, NULL, (h_context){.space = ""});
    gm_error error;
    bool has_ended = gm_try(task, start, &(job){in, work, data}, &error);
    in->task = task;
    survey->effort_left -=
        GM_MIN(survey->effort_left, in->effort + survey->file->declaration_count / 256);
    if (!has_ended && !in->has_given_up)
        gm_fail_with(task, &error);
    return has_ended;
}
