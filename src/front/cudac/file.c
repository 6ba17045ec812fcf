/* Cuts a file into declarations by its brackets alone, and notes the names that each declares. */
#include "src/front/cudac/file.h"

enum { MAX_NAMESPACE_DEPTH = 64, MAX_NAMESPACE_BYTES = 1024, MAX_TEMPLATE_TOKENS = 256 };

typedef struct splitter {
    gm_task *task;
    gm_cudac_file *file;
    const gm_c_token *at;
    const char *namespace; /* "" or such as "a::b::" */
    uint32_t depth;
} splitter;

/* A declaration, as far as it has been passed. */
typedef struct scan {
    gm_c_item *item;
    GM_LIST(const char *) names;
    bool is_tagged, is_enum, is_typedef, is_shared, is_in_initializer;
} scan;

static void declarations(splitter *in);

static bool is_attribute(const gm_c_token *token) {
    return gm_c_among(token->text, GM_C_ATTRIBUTE_WORDS " decltype noexcept throw __declspec");
}

/* template-head: "template" ("<" anything ">")? */
static const gm_c_token *after_template_head(gm_task *task, const gm_c_token *at) {
    for (int depth = 0;
         at->kind != GM_C_END && (depth > 0 || gm_c_among(at->text, "template <"));) {
        depth += gm_c_is(at, "<") - gm_c_is(at, ">") - 2 * gm_c_is(at, ">>");
        at = gm_c_among(at->text, "( {") ? gm_c_after_brackets(task, at) : at + 1;
    }
    return at;
}

static void add_enumerators(gm_task *task, scan *found, const gm_c_token *open) {
    const gm_c_token *end = gm_c_after_brackets(task, open);
    for (const gm_c_token *at = open + 1; at < end; at++)
        if (at->kind == GM_C_WORD && gm_c_among(at[-1].text, "{ ,"))
            GM_PUSH(task, found->names, at->text);
}

/* `open` starts the parameters. A specialisation's name stands before its arguments. */
static void name_function(gm_task *task, scan *found, const gm_c_token *open) {
    gm_c_item *item = found->item;
    const gm_c_token *name = open - 1;
    while (item->is_template && gm_c_is(open - 1, ">") && name > item->first &&
           open - name < MAX_TEMPLATE_TOKENS && !gm_c_is(name + 1, "<"))
        name--;
    bool is_operator = name > item->first && gm_c_is(name - 1, "operator");
    bool is_member = name > item->first && gm_c_is(name - 1, "::");
    if (name->kind != GM_C_WORD && !is_operator)
        return;
    item->is_function = true;
    item->place = name->place;
    item->name = is_operator ? gm_format(task, "operator%s", name->text) : name->text;
    found->names.count = 0;
    if (!is_member || item->is_kernel)
        GM_PUSH(task, found->names, item->name);
}

static void note_word(gm_task *task, scan *found, const gm_c_token *word) {
    gm_c_item *item = found->item;
    /* What came before may be a macro of a header, which has no semicolon. */
    if (item->is_function && gm_c_among(word->text, "__global__ __device__ __host__ template"))
        *item = (gm_c_item){word, .namespace = item->namespace};
    item->is_kernel |= gm_c_is(word, "__global__");
    item->runs_on_device |= gm_c_among(word->text, "__device__ constexpr");
    found->is_shared |= gm_c_is(word, "__shared__");
    found->is_typedef |= gm_c_is(word, "typedef");
    if (item->is_function || found->is_in_initializer)
        return;
    bool opens_tag = gm_c_among(word->text, "struct union class enum");
    found->is_tagged |= opens_tag;
    found->is_enum = gm_c_is(word, "enum") || (found->is_enum && !opens_tag);
    bool is_declared = gm_c_among(word[1].text, "= , ; [ { :") ||
                       (gm_c_is(word + 1, "__attribute__") && *word->text != '_');
    if (is_declared && !opens_tag && !gm_c_is(word, "operator") &&
        !(word > item->first && gm_c_among(word[-1].text, ": ::")))
        GM_PUSH(task, found->names, word->text);
}

static void note_brackets(gm_task *task, scan *found, const gm_c_token *open) {
    gm_c_item *item = found->item;
    if (item->is_function || found->is_in_initializer || open == item->first)
        return;
    if (gm_c_is(open, "{") && found->is_enum)
        add_enumerators(task, found, open);
    if (!gm_c_is(open, "(") || is_attribute(open - 1))
        return;
    bool is_inner_declarator = gm_c_among(open[1].text, "* &") && open[2].kind == GM_C_WORD;
    if (is_inner_declarator)
        GM_PUSH(task, found->names, open[2].text);
    else if (open[1].kind == GM_C_NUMBER || found->is_typedef)
        GM_PUSH(task, found->names, open[-1].text);
    else
        name_function(task, found, open);
}

/* Passes one token or bracketed group, and says whether the declaration goes on. */
static bool step(splitter *in, scan *found) {
    const gm_c_token *token = in->at;
    gm_c_item *item = found->item;
    if (token->kind == GM_C_END || gm_c_is(token, "}"))
        return false;
    in->at++;
    if (token->kind == GM_C_WORD)
        note_word(in->task, found, token);
    if (gm_c_is(token, "template")) {
        item->is_template = true;
        in->at = after_template_head(in->task, token);
    } else if (gm_c_among(token->text, "( [ {")) {
        note_brackets(in->task, found, token);
        in->at = gm_c_after_brackets(in->task, token);
        item->has_body = gm_c_is(token, "{") && item->is_function;
    } else if (gm_c_among(token->text, "= ,")) {
        found->is_in_initializer =
            gm_c_is(token, "=") && !(token > item->first && gm_c_is(token - 1, "operator"));
    }
    return !item->has_body && !gm_c_is(token, ";");
}

static void add_declarer(splitter *in, const char *name, const gm_c_item *item) {
    gm_c_declarers *items = gm_names_find(&in->file->declarers, name, strlen(name));
    if (!items) {
        items = GM_NEW(in->task, gm_c_declarers, 1);
        gm_names_set(in->task, &in->file->declarers, name, strlen(name), items);
    }
    GM_PUSH(in->task, *items, item);
}

static void declaration(splitter *in) {
    scan found = {GM_NEW(in->task, gm_c_item, 1)};
    gm_c_item *item = found.item;
    *item = (gm_c_item){in->at, .place = in->at->place, .namespace = in->namespace};
    while (step(in, &found))
        continue;
    bool is_forward = gm_c_is(item->first, "extern") && !item->is_function &&
                      item->first[1].kind != GM_C_STRING && !found.is_shared &&
                      !found.is_in_initializer;
    is_forward |= found.is_tagged && in->at - item->first == 3;
    for (size_t i = 0; i < found.names.count && !is_forward; i++)
        add_declarer(in, found.names.items[i], item);
    if (item->is_kernel && item->has_body) {
        item->name = gm_format(in->task, "%s%s", in->namespace, item->name);
        GM_PUSH(in->task, in->file->kernels, item);
    }
}

/* group: "{" declarations "}" */
static void group(splitter *in, const char *namespace) {
    const gm_c_token *open = in->at++;
    const char *outer = in->namespace;
    if (++in->depth > MAX_NAMESPACE_DEPTH)
        gm_fail(in->task, open->place, "namespaces are nested more than %d deep here",
                MAX_NAMESPACE_DEPTH);
    in->namespace = namespace;
    declarations(in);
    if (!gm_c_is(in->at, "}"))
        gm_fail(in->task, open->place, "this '{' is never closed");
    in->at++;
    in->depth--;
    in->namespace = outer;
}

/* namespace: "namespace" (word "::"?)* (group | "=" anything ";") */
static void namespace(splitter *in) {
    if (in->at->kind == GM_C_WORD && gm_c_is(in->at + 1, "=")) {
        while (in->at->kind != GM_C_END && !gm_c_is(in->at, ";"))
            in->at++;
        return;
    }
    const char *path = in->namespace;
    for (; in->at->kind == GM_C_WORD; in->at += 1 + gm_c_is(in->at + 1, "::")) {
        const char *name = in->at->text;
        gm_names_set(in->task, &in->file->namespaces, name, strlen(name), in->file);
        path = gm_format(in->task, "%s%s::", path, name);
        if (strlen(path) > MAX_NAMESPACE_BYTES)
            gm_fail(in->task, in->at->place, "the namespace's name is over %d bytes long",
                    MAX_NAMESPACE_BYTES);
    }
    if (!gm_c_is(in->at, "{"))
        gm_fail(in->task, in->at->place, "expected '{' after the namespace's name");
    group(in, path);
}

static void declarations(splitter *in) {
    while (in->at->kind != GM_C_END && !gm_c_is(in->at, "}")) {
        const gm_c_token *at = in->at + gm_c_is(in->at, "inline");
        if (gm_c_is(at, "namespace")) {
            in->at = at + 1;
            namespace(in);
        } else if (gm_c_is(at, "extern") && at[1].kind == GM_C_STRING && gm_c_is(at + 2, "{")) {
            in->at = at + 2;
            group(in, in->namespace);
        } else if (gm_c_is(at, "using") && gm_c_is(at + 1, "namespace")) {
            in->file->uses_namespace |= !gm_c_is(at + 2, "std");
            while (in->at->kind != GM_C_END && !gm_c_is(in->at++, ";"))
                continue;
        } else {
            declaration(in);
        }
    }
}

const gm_cudac_file *gm_cudac_parse(gm_task *task, const gm_source *source,
                                    const char *const *defines, size_t define_count,
                                    uint32_t architecture) {
    return gm_cudac_read(task, source, (gm_cudac_options){defines, define_count, architecture});
}

const gm_c_token *gm_cudac_host_tokens(gm_task *task, const gm_source *source,
                                       gm_cudac_options options) {
    options.architecture = 0;
    return gm_c_preprocess_file(task, source, options).tokens;
}

const gm_cudac_file *gm_cudac_read(gm_task *task, const gm_source *source,
                                   gm_cudac_options options) {
    gm_cudac_file *file = GM_NEW(task, gm_cudac_file, 1);
    file->text = gm_c_preprocess_file(task, source, options);
    splitter in = {task, file, file->text.tokens, ""};
    declarations(&in);
    if (in.at->kind != GM_C_END)
        gm_fail(task, in.at->place, "this '}' has no '{'");
    return file;
}

const char *gm_cudac_unread_header(const gm_cudac_file *file) {
    return file->text.own_header;
}

size_t gm_cudac_kernel_count(const gm_cudac_file *file) {
    return file->kernels.count;
}

const char *gm_cudac_kernel_name(const gm_cudac_file *file, size_t kernel) {
    return file->kernels.items[kernel]->name;
}

bool gm_cudac_is_template(const gm_cudac_file *file, size_t kernel) {
    return file->kernels.items[kernel]->is_template;
}
