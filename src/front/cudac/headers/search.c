/* Each header is asked for once from each file that names it, and is cut into tokens once. The
 * toolkit's and the system's are not opened: the reader has its own account of what they declare.
 */
#include "src/front/cudac/headers/search.h"

#include "src/front/cudac/preprocessor.h"

enum {
    MAX_NAME_BYTES = 1024,
    MAX_LOOKS = 20000,
    MAX_BYTES = 64 << 20,
    MAX_TOKENS = 2000000,
};

gm_c_header_name gm_c_read_header_name(gm_task *task, const gm_c_token **at) {
    const gm_c_token *first = (*at)++;
    gm_c_header_name name = {.is_quoted = first->text[0] == '"', .place = first->place};
    gm_text path = {task};
    if (name.is_quoted && first->kind == GM_C_STRING) {
        gm_write(&path, first->text + 1, strlen(first->text) - 2);
    } else if (gm_c_is(first, "<")) {
        for (; !gm_c_is(*at, ">"); ++*at) {
            if ((*at)->kind == GM_C_END)
                gm_fail(task, first->place, "this '<' is never closed");
            gm_print(&path, "%s%s", (*at)->follows_space && path.length ? " " : "",
                     gm_c_spelling(*at));
        }
        ++*at;
    }
    if (!path.length)
        gm_fail(task, first->place, "expected a header's name here, as \"name.h\" or <name.h>");
    if (path.length > MAX_NAME_BYTES)
        gm_fail(task, first->place, "this header's name is over %d bytes long", MAX_NAME_BYTES);
    for (char *slash; (slash = strchr(path.bytes, '\\'));)
        *slash = '/'; /* as Windows reads it */
    name.path = path.bytes;
    return name;
}

gm_c_header *gm_c_add_header(gm_c_headers *headers, const gm_source *source) {
    gm_task *task = headers->task;
    size_t size = strlen(source->text);
    headers->byte_count += size;
    gm_c_header *same = gm_names_find(&headers->by_text, source->text, size);
    if (same && (same->is_read_once || same->source == source))
        return same;
    gm_c_header *header = GM_NEW(task, gm_c_header, 1);
    header->source = source;
    header->tokens = gm_c_lex(task, (gm_snippet){source->text, {source, 1, 1}});
    headers->token_count += header->tokens.count;
    gm_names_set(task, &headers->by_text, source->text, size, header);
    return header;
}

typedef struct finding {
    const gm_cudac_options *options;
    gm_c_header_name name;
    const gm_source *source;
} finding;

static void ask(gm_task *task, void *data) {
    finding *job = data;
    job->source = job->options->find_header(task, job->name.path, job->name.is_quoted,
                                            job->name.place.source, job->options->finder_data);
}

/* A file that cannot be read is refused at its #include. */
static const gm_source *find_source(gm_c_headers *headers, gm_c_header_name name) {
    finding job = {.options = &headers->options, .name = name};
    gm_error error;
    if (++headers->look_count > MAX_LOOKS)
        gm_fail(headers->task, name.place, "more than %d headers are included", MAX_LOOKS);
    if (!gm_try(headers->task, ask, &job, &error))
        gm_fail(headers->task, name.place, "%s", error.message);
    bool is_the_toolkits =
        job.source && gm_c_is_standard_header(name) && gm_is_library_path(job.source->name);
    return is_the_toolkits ? NULL : job.source;
}

gm_c_header *gm_c_find_header(gm_c_headers *headers, gm_c_header_name name) {
    gm_task *task = headers->task;
    if (!headers->options.find_header || (!name.is_quoted && gm_c_is_standard_header(name)))
        return NULL;
    const char *key =
        gm_format(task, "%p %d %s", (const void *)name.place.source, name.is_quoted, name.path);
    gm_c_header *header = gm_names_find(&headers->by_name, key, strlen(key));
    const gm_source *source = header ? NULL : find_source(headers, name);
    if (!source)
        return header;
    header = gm_c_add_header(headers, source);
    gm_names_set(task, &headers->by_name, key, strlen(key), header);
    if (headers->byte_count > MAX_BYTES || headers->token_count > MAX_TOKENS)
        gm_fail_unavailable(task, name.place, "use --compiler nvcc",
                            "with '%.200s', the headers are too large for the builtin reader: "
                            "over %d MiB or %d tokens",
                            name.path, MAX_BYTES >> 20, MAX_TOKENS);
    return header;
}
