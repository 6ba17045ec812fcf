/* Line information: from .file and .loc to the innermost place in the user's own files, and
 * the calls there that led to it. */
#include "src/front/ptx/syntax.h"

enum { MOST_CALLERS = 16 };

static void write_unquoted(gm_text *text, gm_ptx_token string) {
    for (const char *at = string.text + 1, *end = at + string.length - 2; at < end; at++) {
        char c = *at;
        if (c == '\\' && end - at > 3 && strspn(at + 1, "01234567") >= 3) {
            c = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + at[3] - '0');
            at += 3;
        } else if (c == '\\' && (at[1] == '\\' || at[1] == '"')) {
            c = *++at;
        }
        gm_write(text, &c, 1);
    }
}

/* file: number [folder] name [, time [, size]] */
void gm_ptx_read_file(gm_ptx_parser *parser) {
    gm_ptx_lexer *lexer = &parser->lexer;
    uint32_t number = (uint32_t)gm_ptx_count(lexer, UINT32_MAX, "a file's number");
    gm_text path = {lexer->task};
    write_unquoted(&path, gm_ptx_expect(lexer, GM_PTX_STRING, "a file's name"));
    if (lexer->token.kind == GM_PTX_STRING) {
        if (lexer->token.text[1] == '/')
            path = (gm_text){lexer->task};
        else if (path.length)
            gm_write(&path, "/", 1);
        write_unquoted(&path, gm_ptx_expect(lexer, GM_PTX_STRING, "a file's name"));
    }
    while (gm_ptx_accept(lexer, ','))
        gm_ptx_count(lexer, UINT64_MAX, "a number");
    gm_ptx_module *module = parser->growing;
    if (!module)
        return;
    gm_source *source = GM_NEW(lexer->task, gm_source, 1);
    source->name = gm_text_string(&path);
    GM_PUSH(lexer->task, module->files,
            (gm_ptx_file){number, source, gm_is_library_path(source->name)});
    *gm_map_at(lexer->task, &module->file_numbers, number) = module->files.count;
}

static gm_ptx_file *file_numbered(const gm_ptx_module *module, uint32_t number) {
    gm_map numbers = module->file_numbers;
    const uint64_t *found = gm_map_find(&numbers, number);
    return found ? &module->files.items[*found - 1] : NULL;
}

void gm_ptx_find_sources(gm_task *task, gm_ptx_module *module, gm_ptx_source_finder *find,
                         void *data) {
    bool *holds_kernel = GM_NEW(task, bool, module->files.count);
    for (size_t i = 0; i < module->kernels.count; i++) {
        const gm_ptx_file *file = file_numbered(module, module->kernels.items[i]->start.file);
        if (file)
            holds_kernel[file - module->files.items] = true;
    }
    GM_EACH (gm_ptx_file, file, module->files) {
        bool is_quoted = !file->is_library || holds_kernel[file - module->files.items];
        const gm_source *found = is_quoted ? find(task, file->source->name, data) : NULL;
        file->source = found ? found : file->source;
    }
}

gm_place gm_ptx_source_place(const gm_ptx_module *module, gm_ptx_loc loc) {
    const gm_ptx_file *file = file_numbered(module, loc.file);
    return file && loc.line ? (gm_place){file->source, loc.line, loc.column} : GM_NOWHERE;
}

static bool is_users(const gm_ptx_lines *lines, const gm_ptx_file *file) {
    return file && (!file->is_library || file->number == lines->kernel->start.file);
}

static uint64_t key_of(gm_ptx_loc loc) {
    return gm_hash((uint64_t)loc.file << 32 | loc.line) + loc.column;
}

static const char *read_digits(const char *at, uint32_t *value) {
    for (*value = 0; gm_is_digit(*at); at++)
        *value = *value * 10 + (uint32_t)(*at - '0');
    return at;
}

/* "folder/name.py:22:29" */
static gm_place place_named(const gm_ptx_module *module, const gm_ptx_lines *lines,
                            const char *text) {
    size_t length = strcspn(text, ":]\n");
    for (size_t i = 0; text[length] == ':' && i < GM_MIN(module->files.count, 64U); i++) {
        const gm_ptx_file *file = &module->files.items[i];
        size_t whole = strlen(file->source->name);
        const char *tail = file->source->name + (whole - GM_MIN(length, whole));
        if (whole < length || memcmp(tail, text, length) != 0 || !is_users(lines, file) ||
            (whole > length && tail[-1] != '/'))
            continue;
        gm_place place = {file->source};
        const char *after = read_digits(text + length + 1, &place.line);
        if (*after == ':')
            read_digits(after + 1, &place.column);
        return place.line ? place : GM_NOWHERE;
    }
    return GM_NOWHERE;
}

/* `from` may be nowhere. A chain that is too long loses its outer calls. */
static gm_place called_from(gm_task *task, gm_place place, gm_place from) {
    size_t calls = 0;
    for (const gm_place *outer = from.caller; outer; outer = outer->caller)
        calls++;
    if (calls + 1 >= MOST_CALLERS)
        from.caller = NULL;
    place.caller = from.source ? gm_copy(task, &from, 1, sizeof from) : NULL;
    return place;
}

/* LLVM gives the callers only in a comment, innermost first:
 * "// a.py:170:27 @[ b.py:22:29 @[ b.py:40:8 ] ]". */
static gm_place caller_in_comment(gm_ptx_parser *parser, const gm_ptx_lines *lines,
                                  const char *at) {
    gm_place callers[MOST_CALLERS], chain = GM_NOWHERE;
    size_t count = 0;
    for (; at < parser->lexer.token.text && *at != '\n' && count < MOST_CALLERS; at++) {
        if (gm_starts_with(at, "@[ ")) {
            callers[count] = place_named(parser->module, lines, at + 3);
            count += callers[count].source != NULL;
        }
    }
    while (count)
        chain = called_from(parser->lexer.task, callers[--count], chain);
    return chain;
}

/* The user's place that led to `loc`, as of the last .loc that named it. */
static gm_place origin_of(const gm_ptx_module *module, gm_ptx_lines *lines, gm_ptx_loc loc) {
    const uint64_t *seen = gm_map_find(&lines->seen, key_of(loc));
    if (seen)
        return lines->origins.items[*seen - 1];
    return is_users(lines, file_numbered(module, loc.file)) ? gm_ptx_source_place(module, loc)
                                                            : GM_NOWHERE;
}

static gm_ptx_loc read_position(gm_ptx_lexer *lexer, const char **end) {
    gm_ptx_loc loc;
    loc.file = (uint32_t)gm_ptx_count(lexer, UINT32_MAX, "a file's number");
    loc.line = (uint32_t)gm_ptx_count(lexer, UINT32_MAX, "a line number");
    *end = lexer->at;
    loc.column = (uint32_t)gm_ptx_count(lexer, UINT32_MAX, "a column number");
    return loc;
}

/* inlining: function_name label [+ offset] , inlined_at position */
static gm_ptx_loc read_inlining(gm_ptx_lexer *lexer, const char **end) {
    if (!gm_ptx_accept_word(lexer, "function_name"))
        gm_ptx_expected(lexer, "function_name");
    if (!gm_ptx_accept(lexer, GM_PTX_DIRECTIVE))
        gm_ptx_expect(lexer, GM_PTX_NAME, "a label");
    if (gm_ptx_accept(lexer, '+'))
        gm_ptx_count(lexer, UINT64_MAX, "an offset");
    gm_ptx_expect(lexer, ',', "','");
    if (!gm_ptx_accept_word(lexer, "inlined_at"))
        gm_ptx_expected(lexer, "inlined_at");
    return read_position(lexer, end);
}

/* loc: position [, inlining]. Code with no place of the user's stays with the code before it. */
gm_ptx_loc gm_ptx_read_loc(gm_ptx_parser *parser, gm_ptx_lines *lines) {
    gm_ptx_lexer *lexer = &parser->lexer;
    const gm_ptx_module *module = parser->module;
    const char *end;
    gm_ptx_loc loc = read_position(lexer, &end);
    bool is_inlined = gm_ptx_accept(lexer, ',');
    gm_ptx_loc caller = is_inlined ? read_inlining(lexer, &end) : loc;
    if (!lines)
        return loc;
    gm_place from =
        is_inlined ? origin_of(module, lines, caller) : caller_in_comment(parser, lines, end);
    if (loc.line && is_users(lines, file_numbered(module, loc.file)))
        lines->origin = called_from(lexer->task, gm_ptx_source_place(module, loc), from);
    else if (from.source)
        lines->origin = from;
    GM_PUSH(lexer->task, lines->origins, lines->origin);
    *gm_map_at(lexer->task, &lines->seen, key_of(loc)) = lines->origins.count;
    return loc;
}
