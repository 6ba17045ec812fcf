/* Inline PTX. Each operand is moved to a register, the template is filled in with those registers'
 * names and with the constants, and the reader of PTX lowers the text.
 *
 * The reader's own headers have two more kinds of operand. An array stands for a vector of its
 * words, and a constraint such as "?row col" for the word that a constant picks from it. */
#include "src/front/cudac/statement.h"
#include "src/front/ptx/ptx.h"

enum { MAX_TEXT_BYTES = 1 << 20 };
enum { SKETCH_ARCHITECTURE = 90 }; /* a sketch is read once for all GPUs */

/* A register, and the object that takes its value afterwards, if any. */
typedef struct output {
    gm_c_value object;
    gm_value value;
} output;

typedef struct operand {
    const char *name;     /* in square brackets, or NULL */
    const char *spelling; /* in the PTX */
} operand;

typedef struct assembly {
    gm_c_reader *reader;
    bool is_builtin;
    GM_LIST(operand) operands;
    GM_LIST(gm_ptx_binding) bindings;
    GM_LIST(output) outputs;
} assembly;

static void write_string(gm_text *text, const char *literal) {
    const char *at = strchr(literal, '"') + 1, *end = strrchr(literal, '"');
    if (at - literal > 1) { /* raw */
        size_t delimiter = strcspn(at, "(") + 1;
        gm_write(text, at + delimiter, (size_t)(end - at) - 2 * delimiter);
        return;
    }
    for (; at < end; at++) {
        const char *byte = at;
        if (*at == '\\') {
            at++;
            byte = *at == 'n' ? "\n" : *at == 't' || *at == 'r' || *at == '\n' ? " " : at;
        }
        gm_write(text, byte, 1);
    }
}

/* strings: string+ */
static const char *strings(gm_c_parser *parser) {
    gm_text text = {parser->task};
    if (parser->at->kind != GM_C_STRING)
        gm_c_expected(parser, "a string");
    while (parser->at->kind == GM_C_STRING) {
        gm_c_spend(parser, parser->at->place, strlen(parser->at->text) / 4);
        write_string(&text, gm_c_take(parser)->text);
    }
    return gm_text_string(&text);
}

static gm_type register_type(gm_c_reader *reader, const char *letters) {
    static const gm_type types[] = {GM_U16, GM_U32, GM_U64, GM_F32, GM_F64};
    int index = gm_word_index("h r l f d", letters, strlen(letters));
    if (index < 0)
        GM_C_REFUSE(reader, "the constraint \"%.20s\"", letters);
    return types[index];
}

static void check_fit(gm_c_reader *reader, gm_c_value value, gm_type type) {
    if (!value.type->scalar || gm_c_bytes(value.type) != gm_type_bytes(type))
        GM_C_FAIL(reader, "h is for 2 bytes, r and f are for 4, and l and d for 8",
                  "this operand has type %s, which does not fit its constraint's %u bytes",
                  GM_C_TYPE_TEXT(reader, value), gm_type_bytes(type));
}

/* `access` is '=', '+', or 0 for an input. */
static const char *bind_register(assembly *in, gm_c_value object, gm_type type, char access) {
    gm_c_reader *reader = in->reader;
    gm_ptx_binding binding = {.name = gm_format(reader->task, "%%%zu", in->bindings.count),
                              .type = type,
                              .value = gm_new_register(&reader->builder)};
    if (access && (object.storage == GM_C_TEMPORARY || object.type->qualifiers & GM_C_CONST))
        GM_C_FAIL(reader, NULL, "an output of asm must be something that can be assigned to");
    gm_c_value given = access == '=' ? object : gm_c_generic(reader, gm_c_read(reader, object));
    check_fit(reader, access ? object : given, type);
    if (access != '=')
        gm_c_move(reader, type, binding.value, given.bits);
    if (access)
        GM_PUSH(reader->task, in->outputs, (output){object, binding.value});
    GM_PUSH(reader->task, in->bindings, binding);
    return binding.name;
}

static const char *bind_vector(assembly *in, gm_c_value array, gm_type type, char access) {
    gm_c_reader *reader = in->reader;
    gm_text vector = {reader->task};
    gm_c_value word = gm_c_dereference(reader, array);
    word.type = gm_c_scalar(type);
    for (uint64_t at = 0; at < gm_c_bytes(array.type); at += gm_type_bytes(type)) {
        word.offset = (int64_t)at;
        gm_print(&vector, "%s%s", at ? ", " : "", bind_register(in, word, type, access));
    }
    return gm_format(reader->task, "{%s}", gm_text_string(&vector));
}

static const char *picked_word(gm_c_reader *reader, const char *words, int64_t index) {
    for (; index > 0 && strchr(words, ' '); index--)
        words = strchr(words, ' ') + 1;
    if (index)
        GM_C_REFUSE(reader, "this form of a library's function");
    return gm_substring(reader->task, words, strcspn(words, " "));
}

static const char *spelling_of(assembly *in, const char *constraint, const gm_c_node *node,
                               bool is_output) {
    gm_c_reader *reader = in->reader;
    if (is_output != (*constraint == '=' || *constraint == '+'))
        GM_C_FAIL(reader, NULL, "the constraint of an %s start with = or +",
                  is_output ? "output must" : "input cannot");
    if (gm_c_among(constraint, "n i"))
        return gm_format(reader->task, "%lld",
                         (long long)gm_c_lower_constant(reader, node, "an operand of kind n"));
    if (in->is_builtin && *constraint == '?')
        return picked_word(reader, constraint + 1, gm_c_lower_constant(reader, node, "a layout"));
    char access = (char)(is_output ? *constraint : 0);
    gm_c_value value = gm_c_lower(reader, node);
    bool is_vector = in->is_builtin && value.type->kind == GM_C_ARRAY;
    gm_type type = register_type(reader, constraint + strspn(constraint, "=+&"));
    if (is_vector && gm_c_bytes(value.type->target) == sizeof(double))
        type = GM_F64;
    return is_vector ? bind_vector(in, value, type, access)
                     : bind_register(in, value, type, access);
}

/* operands: (operand (","? operand)*)?, as nvcc needs no commas
 * operand: ("[" word "]")? strings "(" expression ")" */
static void operands(assembly *in, bool are_outputs) {
    gm_c_reader *reader = in->reader;
    gm_c_parser *parser = &reader->parser;
    gm_place statement = reader->builder.place;
    for (bool more = !gm_c_among(parser->at->text, ": :: )"); more;
         more = gm_c_accept(parser, ",") || parser->at->kind == GM_C_STRING) {
        operand next = {0};
        reader->builder.place = parser->at->place;
        if (gm_c_accept(parser, "[")) {
            next.name = gm_c_expect_word(parser)->text;
            gm_c_expect(parser, "]");
        }
        const char *constraint = strings(parser);
        gm_c_expect(parser, "(");
        const gm_c_node *node = gm_c_expression(parser);
        gm_c_expect(parser, ")");
        next.spelling = spelling_of(in, constraint, node, are_outputs);
        GM_PUSH(reader->task, in->operands, next);
    }
    reader->builder.place = statement;
}

/* sections: (":" operands (":" operands (":" (strings ","?)*)?)?)? */
static void sections(assembly *in) {
    gm_c_parser *parser = &in->reader->parser;
    for (size_t colons = 0; gm_c_among(parser->at->text, ": ::");) {
        colons += strlen(gm_c_take(parser)->text);
        if (colons <= 2)
            operands(in, colons == 1);
        while (colons == 3 && parser->at->kind == GM_C_STRING) {
            strings(parser);
            gm_c_accept(parser, ",");
        }
    }
}

/* reference: digit+ | "[" word "]". Moves `*at` past it. */
static const operand *referred_to(const assembly *in, const char **at) {
    const char *first = *at;
    size_t index = 0;
    if (*first == '[') {
        size_t length = strcspn(++first, "]");
        *at = first + length + (first[length] == ']');
        while (index < in->operands.count &&
               !(in->operands.items[index].name &&
                 gm_word_index(in->operands.items[index].name, first, length) == 0))
            index++;
        gm_c_spend(&in->reader->parser, in->reader->builder.place, index / 8);
    } else {
        for (; gm_is_digit(**at); ++*at)
            index = GM_MIN(index * 10 + gm_digit_value(**at), in->operands.count);
    }
    if (index == in->operands.count)
        GM_C_FAIL(in->reader, NULL, "this asm has no operand '%.*s'", (int)GM_MIN(*at - first, 80),
                  first);
    return &in->operands.items[index];
}

static const char *filled_in(const assembly *in, const char *at) {
    gm_c_reader *reader = in->reader;
    gm_text text = {reader->task};
    while (*at) {
        char next = *at++;
        if (next == '%' && (gm_is_digit(*at) || *at == '[')) {
            gm_print(&text, "%s", referred_to(in, &at)->spelling);
        } else if (next == '%' && *at == '=') { /* a number that no other asm has */
            gm_print(&text, "%u", gm_new_label(&reader->builder));
            at++;
        } else {
            if (next == '%' && *at && strchr("%{}", *at))
                next = *at++;
            gm_write(&text, &next, 1);
        }
        if (text.length > MAX_TEXT_BYTES)
            GM_C_FAIL(reader, NULL, "this asm is over %d bytes long", MAX_TEXT_BYTES);
    }
    return gm_text_string(&text);
}

void gm_c_make_opaque(gm_c_reader *reader, size_t mark) {
    for (; mark < gm_c_mark(reader); mark++) {
        gm_inst *inst = &reader->builder.program->insts.items[mark];
        if (inst->op == GM_OP_LOAD || inst->op == GM_OP_STORE)
            inst->flags |= GM_OPAQUE;
    }
}

static void lower_text(const assembly *in, const char *text) {
    gm_c_reader *reader = in->reader;
    size_t mark = gm_c_mark(reader);
    gm_error error;
    gm_c_spend(&reader->parser, reader->builder.place, 8 + 4 * in->bindings.count);
    if (!reader->assembly)
        reader->assembly = gm_ptx_start_inline(
            &reader->builder, reader->file ? reader->file->text.architecture : SKETCH_ARCHITECTURE);
    if (!gm_ptx_lower_inline(reader->assembly, &reader->builder, text, in->bindings.items,
                             in->bindings.count, &error))
        GM_C_FAIL(reader, *error.hint ? error.hint : NULL, "in this asm: %s", error.message);
    gm_c_paste(reader, gm_c_cut(reader, mark));
    if (!in->is_builtin)
        gm_c_make_opaque(reader, mark);
    reader->write_count++;
}

/* assembly: "asm" ("volatile" | "inline")* "(" strings sections ")" ";" */
void gm_c_assembly(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    assembly in = {.reader = reader, .is_builtin = parser->at[-1].is_builtin};
    while (gm_c_among(parser->at->text, "volatile __volatile__ __volatile inline __inline__"))
        gm_c_take(parser);
    gm_c_expect(parser, "(");
    const char *template = strings(parser);
    sections(&in);
    gm_c_expect(parser, ")");
    gm_c_expect(parser, ";");
    lower_text(&in, filled_in(&in, template));
    GM_EACH (const output, each, in.outputs) {
        const gm_c_type *type = gm_c_unqualified(reader->task, each->object.type);
        gm_c_write(reader, each->object, (gm_c_value){type, .bits = each->value});
    }
}
