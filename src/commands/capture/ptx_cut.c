/* A library's module may have thousands of kernels, and one that the reader refuses must not cost
 * the others. So the text is only split, at semicolons and braces, into its top-level items. Those
 * that the kernel names, and that they name, are kept word for word. So are the directives, but of
 * the debugging sections only the strings that are named. */
#include "src/commands/capture/ptx_cut.h"

#include "model/base/map.h"
#include "model/base/text.h"

typedef struct item {
    const char *start, *end;
    struct item *namesake; /* a declaration and its definition are two items */
    bool is_always_kept, is_kernel;
    uint32_t kept_in; /* the last cut that kept it */
} item;

struct gm_ptx_outline {
    GM_LIST(item *) items;
    gm_names by_name;
    uint32_t cuts;
    const char *text;
    bool is_for_debugging; /* its sections name every function, so it stays whole */
};

typedef struct token {
    const char *start;
    size_t length;
} token;

static bool is_in_word(char c) {
    return gm_is_digit(c) || (gm_lower(c) >= 'a' && gm_lower(c) <= 'z') || c == '_' || c == '$' ||
           c == '%';
}

static const char *after(const char *at, const char *closer) {
    const char *found = strstr(at, closer);
    return found ? found + strlen(closer) : at + strlen(at);
}

/* A word, with its dot if it is a directive, a string, or one character. Empty at the end. */
static token next_token(const char **at) {
    const char *start = *at;
    while (*(start += strspn(start, " \t\r\n")) == '/' && (start[1] == '/' || start[1] == '*'))
        start = after(start + 2, start[1] == '/' ? "\n" : "*/");
    const char *end = *start == '"' ? after(start + 1, "\"") : start + (*start != '\0');
    while ((*start == '.' || is_in_word(*start)) && is_in_word(*end))
        end++;
    *at = end;
    return (token){start, (size_t)(end - start)};
}

static bool is_one_of(token word, const char *list) {
    return word.length && gm_word_index(list, word.start, word.length) >= 0;
}

static bool is_name(token word) {
    return word.length && is_in_word(*word.start) && !gm_is_digit(*word.start);
}

static item *add_item(gm_task *task, gm_ptx_outline *outline, const char *start) {
    item *added = GM_NEW(task, item, 1);
    added->start = added->end = start;
    GM_PUSH(task, outline->items, added);
    return added;
}

static void add_name(gm_task *task, gm_ptx_outline *outline, item *named, token name) {
    named->namesake = gm_names_find(&outline->by_name, name.start, name.length);
    gm_names_set(task, &outline->by_name, name.start, name.length, named);
}

/* Its name is its first outside brackets. One that declares several is always kept. */
static const char *read_declaration(gm_task *task, gm_ptx_outline *outline, const char *at) {
    item *read = add_item(task, outline, at);
    bool is_function = false, has_name = false;
    int depth = 0;
    for (token word; (word = next_token(&at)).length;) {
        char c = *word.start;
        read->is_kernel |= !has_name && is_one_of(word, ".entry");
        is_function |= !has_name && is_one_of(word, ".entry .func");
        read->is_always_kept |= !depth && !is_function && c == ',';
        if (!depth && !has_name && is_name(word)) {
            add_name(task, outline, read, word);
            has_name = true;
        }
        depth += (c == '(' || c == '{') - (c == ')' || c == '}');
        if (depth <= 0 && is_function && is_one_of(word, ".pragma"))
            at = after(at, ";");
        else if (depth <= 0 && (c == ';' || (c == '}' && is_function)))
            break;
    }
    read->is_always_kept |= !has_name;
    return read->end = at;
}

/* Each label of the strings starts an item. */
static const char *read_section(gm_task *task, gm_ptx_outline *outline, const char *start) {
    const char *at = start;
    next_token(&at);
    if (!is_one_of(next_token(&at), ".debug_str"))
        return after(at, "}");
    item *open = add_item(task, outline, start);
    open->is_always_kept = true;
    for (token word = {at, 1}; word.length && *word.start != '}';) {
        const char *before = at;
        word = next_token(&at);
        if ((is_name(word) && *at == ':') || *word.start == '}')
            open = add_item(task, outline, before);
        if (is_name(word) && *at == ':')
            add_name(task, outline, open, word);
        open->is_always_kept |= *word.start == '}';
        open->end = at;
    }
    return at;
}

gm_ptx_outline *gm_outline_ptx(gm_task *task, const char *text) {
    gm_ptx_outline *outline = GM_NEW(task, gm_ptx_outline, 1);
    outline->text = text;
    for (const char *at = text, *start = at;; start = at) {
        token first = next_token(&at);
        if (!first.length)
            return outline;
        if (is_one_of(first, ".version .target .address_size .file")) {
            item *line = add_item(task, outline, start);
            line->is_always_kept = true;
            line->end = at += strcspn(at, "\n");
            outline->is_for_debugging |=
                is_one_of(first, ".target") &&
                strstr(gm_substring(task, first.start, (size_t)(at - first.start)), "debug");
        } else if (is_one_of(first, ".section")) {
            at = read_section(task, outline, start);
        } else {
            at = read_declaration(task, outline, start);
        }
    }
}

const char *gm_cut_ptx(gm_task *task, gm_ptx_outline *outline, const char *symbol) {
    item *kernel = gm_names_find(&outline->by_name, symbol, strlen(symbol));
    if (!kernel || !kernel->is_kernel || kernel->end[-1] != '}')
        return NULL;
    if (outline->is_for_debugging)
        return gm_format(task, "%s", outline->text);
    uint32_t cut = ++outline->cuts;
    GM_LIST(item *) waiting = {0};
    GM_PUSH(task, waiting, kernel);
    GM_EACH (item *const, each, outline->items)
        if ((*each)->is_always_kept)
            GM_PUSH(task, waiting, *each);
    while (waiting.count) {
        item *kept = waiting.items[--waiting.count];
        if (kept->kept_in == cut)
            continue;
        kept->kept_in = cut;
        for (const char *at = kept->start; at < kept->end;) {
            token word = next_token(&at);
            item *named =
                is_name(word) ? gm_names_find(&outline->by_name, word.start, word.length) : NULL;
            for (; named && named->kept_in != cut; named = named->namesake)
                GM_PUSH(task, waiting, named);
        }
        for (item *other = kept->namesake; other; other = other->namesake)
            GM_PUSH(task, waiting, other);
    }
    gm_text text = {task};
    GM_EACH (item *const, each, outline->items)
        if ((*each)->kept_in == cut)
            gm_write(&text, (*each)->start, (size_t)((*each)->end - (*each)->start));
    gm_write(&text, "\n", 1);
    return gm_text_string(&text);
}
