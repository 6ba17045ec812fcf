/* Lowers CUDA C to the IR. Statements are lowered as they are parsed, and expressions from their
 * trees. A call parses its function's body anew, and a file's declaration is parsed only when a
 * kernel first names it, so code that no kernel reaches is never read. */
#ifndef GM_SRC_FRONT_CUDAC_READER_H
#define GM_SRC_FRONT_CUDAC_READER_H

#include "src/front/cudac/file.h"
#include "src/front/cudac/function.h"

/* A call that is being inlined. */
typedef struct gm_c_frame {
    const struct gm_c_frame *caller;
    const gm_c_function *function;
    const gm_place *call;  /* the innermost in the user's own files */
    const gm_c_type *type; /* of the result */
    gm_c_value result;
    uint32_t dead_depth; /* the reader's, at the call */
    bool has_referent;   /* the result is what a reference refers to, and not its address */
    uint32_t end;        /* the label that early returns go to, or 0 */
    bool is_library;
} gm_c_frame;

/* Where break, continue and case belong. */
typedef struct gm_c_jumps {
    uint32_t on_break, on_continue;
    struct gm_c_switch *cases;
} gm_c_jumps;

/* The labels of one function. */
typedef struct gm_c_labels {
    gm_names by_name;
    GM_LIST(struct gm_c_named_label *) all;
    size_t awaited_count; /* that a goto has named, and that have not come yet */
} gm_c_labels;

/* What one attempt at lowering has learnt of the variables, by their serial numbers. */
enum { GM_C_NEEDS_MEMORY = 1, GM_C_NEEDS_GENERIC = 2 };
typedef struct gm_c_lessons {
    gm_map needs;
    bool is_new, is_all_generic;
} gm_c_lessons;

/* What a sketch's body has that a compiler would not understand. */
typedef struct gm_c_respelling {
    gm_map flat_ranks; /* by the address of the text of an array's name, which macros keep */
    gm_map constants;  /* by the hash of the name */
    gm_text definitions;
} gm_c_respelling;

struct gm_c_reader {
    gm_task *task;
    gm_c_parser parser;
    gm_builder builder;          /* its place is that of errors too */
    const gm_cudac_file *file;   /* NULL for a sketch or an index */
    struct gm_c_index *index;    /* NULL unless this is an index */
    gm_c_respelling *respelling; /* NULL unless this is a sketch */
    gm_c_scope *scope, *outermost;
    gm_c_frame *frame; /* NULL in the kernel itself */
    gm_c_jumps jumps;
    gm_c_labels labels;
    gm_place library_use;           /* where the user's code last led into a builtin header */
    struct gm_ptx_inline *assembly; /* NULL until the first asm */
    gm_c_lessons *lessons;
    uint64_t local_count, write_count;
    gm_map read_items;   /* the file's declarations that have been parsed, by address */
    gm_map statics;      /* the numbers of static variables, by the address of their name's token */
    gm_names namespaces; /* their scopes, by their paths */
    gm_names instances;  /* of templates, and parsed signatures, by keys */
    bool
        *substitution_failed; /* set by a missing member while a template is being tried; or NULL */
    uint32_t dead_depth;      /* of the operands around this one that constants rule out */
    const gm_c_node *row;     /* a subscript that stands for a row, not for a flat index */
    const gm_c_node *unused;  /* the expression whose value is dropped */
};

static inline bool gm_c_is_in_library(const gm_c_reader *reader) {
    return reader->frame && reader->frame->is_library;
}

#define GM_C_FAIL(reader, hint, ...)                                                               \
    gm_fail_hint((reader)->task, (reader)->builder.place, hint, __VA_ARGS__)
#define GM_C_TYPE_TEXT(reader, value) gm_c_type_text((reader)->task, (value).type)
#define GM_C_REFUSE(reader, ...)                                                                   \
    gm_c_refuse(&(reader)->parser, (reader)->builder.place, gm_format((reader)->task, __VA_ARGS__))

/* program.c */

typedef void gm_c_lowering(gm_c_reader *reader, void *data);
/* Runs `lower` on a fresh reader, and again while that teaches it more about the variables. */
gm_program *gm_c_lower_program(gm_task *task, const char *name, gm_c_lowering *lower, void *data);

/* respell.c */

void gm_c_note_flat_index(gm_c_reader *reader, const gm_c_token *name, const gm_c_type *array);
void gm_c_note_constant(gm_c_reader *reader, const char *name, gm_c_value value);
const char *gm_c_respelled(gm_c_respelling *notes, const char *body, const gm_c_token *written);

/* builtin_names.c */

/* Each of these gives a value with no type where the name is not one of its own. */
gm_c_value gm_c_builtin_name(gm_c_reader *reader, const char *name);
/* Such as threadIdx.x. */
gm_c_value gm_c_builtin_member(gm_c_reader *reader, const char *name, const char *member);
void gm_c_suggest_builtin_name(gm_c_reader *reader, gm_suggestion *suggestion);
gm_value gm_c_special(gm_c_reader *reader, uint32_t special);
gm_c_value gm_c_from_number(gm_c_reader *reader, gm_number number);

/* index.c */

bool gm_c_is_index_name(const gm_c_reader *reader, const char *name);
gm_c_value gm_c_index_name(gm_c_reader *reader, const char *name);
void gm_c_suggest_index_name(const gm_c_reader *reader, gm_suggestion *suggestion);
void gm_c_note_special(gm_c_reader *reader, uint32_t special, const char *name);

/* lower.c */

gm_c_value gm_c_lower(gm_c_reader *reader, const gm_c_node *node);
/* Where a value of `type` is wanted, so that braces and `a[row]` have a meaning. */
gm_c_value gm_c_lower_for(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type);
void gm_c_lower_unused(gm_c_reader *reader, const gm_c_node *node);
/* What stands before "->". */
gm_c_value gm_c_lower_pointee(gm_c_reader *reader, const gm_c_node *node);
gm_c_value gm_c_value_of(gm_c_reader *reader, const gm_c_symbol *symbol, const char *name);
const gm_c_type *gm_c_type_of(gm_c_reader *reader, const gm_c_node *node);
/* What decltype gives, which may be a reference. */
const gm_c_type *gm_c_declared_type_of(gm_c_reader *reader, const gm_c_node *node);

/* evaluation.c */

typedef struct gm_c_checkpoint {
    size_t mark;
    gm_value first_value;
} gm_c_checkpoint;

gm_c_checkpoint gm_c_checkpoint_here(const gm_c_reader *reader);
/* `value` as a constant, where the code since `start` computes it from constants; else itself. */
gm_c_value gm_c_evaluated(gm_c_reader *reader, gm_c_checkpoint start, gm_c_value value);
/* `what` is as in "an array's length". */
gm_c_value gm_c_constant_value(gm_c_reader *reader, const gm_c_node *node, const char *what);
int64_t gm_c_lower_constant(gm_c_reader *reader, const gm_c_node *node, const char *what);

/* element.c, choice.c, operator.c and initializer.c */

gm_c_value gm_c_lower_subscript(gm_c_reader *reader, const gm_c_node *node);
gm_c_value gm_c_lower_member(gm_c_reader *reader, const gm_c_node *node);
gm_c_value gm_c_field_of(gm_c_reader *reader, gm_c_value record, const gm_c_field *field);
/* A temporary pointer, moved by `sign` times `count` elements. */
gm_c_value gm_c_advance(gm_c_reader *reader, gm_c_value pointer, gm_c_value count, int sign);
/* Jumps where the condition equals `when`. */
void gm_c_branch_on(gm_c_reader *reader, const gm_c_node *node, bool when, uint32_t label);
/* Any expression as a bool. */
gm_c_value gm_c_lower_logical(gm_c_reader *reader, const gm_c_node *node);
gm_c_value gm_c_lower_conditional(gm_c_reader *reader, const gm_c_node *node);
gm_c_value gm_c_unary(gm_c_reader *reader, const char *sign, gm_c_value a);
gm_c_value gm_c_binary(gm_c_reader *reader, const char *sign, gm_c_value a, gm_c_value b);
/* A temporary of `type` from a list. An array without a length gets one. */
gm_c_value gm_c_lower_braces(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type);
gm_c_value gm_c_zero(gm_c_reader *reader, const gm_c_type *type);

/* string.c */

gm_c_value gm_c_lower_string(gm_c_reader *reader, const gm_c_node *node);
/* Whether the node is a string that gives an array of this type its elements. */
bool gm_c_takes_string(const gm_c_type *type, const gm_c_node *node);
gm_c_value gm_c_chars_of_string(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type);

/* specifiers.c, declarator.c and tag.c */

enum {
    GM_C_TYPEDEF = 1 << 0,
    GM_C_STATIC = 1 << 1,
    GM_C_EXTERN = 1 << 2,
    GM_C_CONSTEXPR = 1 << 3,
    GM_C_SHARED = 1 << 4,
    GM_C_CONSTANT = 1 << 5,
    GM_C_DEVICE = 1 << 6
};

bool gm_c_starts_declaration(gm_c_parser *parser);
gm_c_declared gm_c_specifiers(gm_c_parser *parser);
void gm_c_attributes(gm_c_parser *parser, gm_c_declared *declared);
/* 0 where the token is not one. */
unsigned gm_c_qualifier(const gm_c_token *token);
const gm_c_type *gm_c_pointers(gm_c_parser *parser, const gm_c_type *type);
/* Stops before a function's parameters. */
gm_c_declared gm_c_declarator(gm_c_parser *parser, gm_c_declared declared);
void gm_c_check_size(gm_task *task, gm_place place, const gm_c_type *type);
/* From the keyword struct, union, class or enum. */
const gm_c_type *gm_c_tagged_type(gm_c_parser *parser);
/* From the keyword of a class template's definition. */
void gm_c_define_instance(gm_c_reader *reader, const gm_c_type *type);

/* declaration.c and statement.c */

void gm_c_declaration(gm_c_reader *reader);
/* Declares a thread's variable or a parameter. `initial` has no type where there is none. */
void gm_c_declare_local(gm_c_reader *reader, gm_c_declared declared, gm_c_value initial);
/* `declared` with any auto in it replaced. */
const gm_c_type *gm_c_deduce(gm_c_reader *reader, const gm_c_type *declared,
                             const gm_c_type *given);
void gm_c_statement(gm_c_reader *reader);

/* goto.c */

/* After the keyword. */
void gm_c_goto(gm_c_reader *reader);
/* From the label's name. */
void gm_c_labelled_statement(gm_c_reader *reader);
/* At the end of a function. */
void gm_c_check_labels(gm_c_reader *reader);

/* call.c, and what it asks in turn. A value with no type means "not mine". */

gm_c_value gm_c_lower_call(gm_c_reader *reader, const gm_c_node *node);
/* The file's own operator for these operands. */
gm_c_value gm_c_call_operator(gm_c_reader *reader, const char *sign, const gm_c_value *operands,
                              size_t count);
/* Such as "float *, int". */
const char *gm_c_argument_types(gm_c_reader *reader, gm_c_call call);
void gm_c_expect_arguments(gm_c_reader *reader, gm_c_call call, size_t least, size_t most);
/* Float or double where the call is of one of `names`, perhaps with an f after it; else void. */
gm_type gm_c_precision(gm_c_call call, const char *names);
gm_c_value gm_c_call_instruction(gm_c_reader *reader, gm_c_call call);
gm_c_value gm_c_call_collective(gm_c_reader *reader, gm_c_call call);
gm_c_value gm_c_call_memory(gm_c_reader *reader, gm_c_call call);
gm_c_value gm_c_call_library(gm_c_reader *reader, gm_c_call call);
void gm_c_suggest_instruction(gm_task *task, gm_suggestion *suggestion);
void gm_c_suggest_collective(gm_task *task, gm_suggestion *suggestion);
void gm_c_suggest_memory(gm_task *task, gm_suggestion *suggestion);
void gm_c_suggest_library(gm_task *task, gm_suggestion *suggestion);

#endif
