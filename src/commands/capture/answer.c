/* Tells the recorder what of a kernel's input matters, while the program waits. */
#include "src/commands/capture/plan.h"

#include "src/host/draft.h"

#include <stdio.h>

enum { WORD = 8 };

static gm_log_word describe_word(const gm_recorded_launch *launch, const gm_slice *slice,
                                 uint32_t word) {
    const gm_word_use *use = &slice->words[word];
    gm_log_word described = {.needed_bytes = use->needed_bytes, .decides = use->decides};
    if (use->is_texture || use->is_surface || gm_object_over(launch, slice, word * WORD))
        described.needed_bytes = UINT8_MAX;
    for (uint32_t earlier = 0; use->group && earlier < word && !described.related; earlier++)
        if (slice->words[earlier].group == use->group)
            described.related = (uint16_t)(earlier + 1);
    return described;
}

static void describe(gm_text *text, const gm_recorded_launch *launch, const gm_slice *slice) {
    gm_log_answer answer = {.has_code = slice != NULL};
    if (slice) {
        answer.uses_stored_pointers = slice->uses_stored_pointers;
        answer.stored_ones_decide = slice->stored_ones_decide;
    }
    gm_write(text, (const char *)&answer, sizeof answer);
    if (!slice)
        return;
    for (uint32_t word = 0; word < launch->arguments.size / WORD; word++) {
        gm_log_word described = describe_word(launch, slice, word);
        gm_write(text, (const char *)&described, sizeof described);
    }
    GM_EACH (const char *const, name, slice->variables)
        gm_write(text, *name, strlen(*name) + 1);
}

/* It gets its name only when it is whole. */
void gm_answer_recorder(gm_recording *recording, const gm_recorded_process *process,
                        uint32_t question, const gm_recorded_launch *launch) {
    gm_task scratch = gm_scratch(recording->task);
    gm_text text = {&scratch};
    describe(&text, launch, gm_slice_of(recording, launch));
    gm_write_in_draft(&scratch, recording->folder, "answer",
                      (gm_bytes){(const uint8_t *)text.bytes, text.length});
    rename(gm_format(&scratch, "%s/answer", recording->folder),
           gm_format(&scratch, GM_LOG_ANSWER_FORMAT, recording->folder, process->name, question));
    gm_release(scratch.arena);
}
