/* goto and its labels. */
#include "src/front/cudac/reader.h"

typedef struct gm_c_named_label {
    const gm_c_token *first_use;
    uint32_t number;
    bool is_placed;
} gm_c_named_label;

static gm_c_named_label *label_named(gm_c_reader *reader, const gm_c_token *name) {
    gm_c_labels *labels = &reader->labels;
    gm_c_named_label *label = gm_names_find(&labels->by_name, name->text, strlen(name->text));
    if (label)
        return label;
    label = GM_NEW(reader->task, gm_c_named_label, 1);
    *label = (gm_c_named_label){.first_use = name, .number = gm_new_label(&reader->builder)};
    gm_names_set(reader->task, &labels->by_name, name->text, strlen(name->text), label);
    GM_PUSH(reader->task, labels->all, label);
    labels->awaited_count++;
    return label;
}

/* goto: "goto" word ";" */
void gm_c_goto(gm_c_reader *reader) {
    gm_c_jump(reader, label_named(reader, gm_c_expect_word(&reader->parser))->number);
    gm_c_expect(&reader->parser, ";");
}

/* labelled-statement: word ":" statement? */
void gm_c_labelled_statement(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    const gm_c_token *name = gm_c_take(parser);
    gm_c_named_label *label = label_named(reader, name);
    if (label->is_placed)
        GM_C_FAIL(reader, NULL, "there is already a label '%.80s'", name->text);
    label->is_placed = true;
    reader->labels.awaited_count--;
    gm_c_label(reader, label->number);
    gm_c_expect(parser, ":");
    if (!gm_c_is(parser->at, "}") && parser->at->kind != GM_C_END)
        gm_c_statement(reader);
}

void gm_c_check_labels(gm_c_reader *reader) {
    GM_EACH (gm_c_named_label *const, each, reader->labels.all)
        if (!(*each)->is_placed)
            gm_fail(reader->task, (*each)->first_use->place, "there is no label '%.80s'",
                    (*each)->first_use->text);
}
