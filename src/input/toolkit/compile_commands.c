/* A source takes the first command that compiles it. A header has none, so it takes that of the
 * nearest CUDA source: the one that shares most folders with it, and of those, its name. */
#include "src/input/toolkit/compile_commands.h"

#include "src/host/file.h"
#include "src/host/real_path.h"

#include <jansson.h>

typedef struct command {
    const json_t *json;
    const char *folder, *file; /* the second is a whole path */
} command;

typedef GM_LIST(command) command_list;

static void release_json(void *json) {
    json_decref(json);
}

static const json_t *parse(gm_task *task, const gm_source *database) {
    json_error_t error;
    json_t *root = json_loadb(database->text, database->size, 0, &error);
    if (!root && json_error_code(&error) == json_error_out_of_memory)
        gm_fail_no_memory(task);
    if (!root)
        gm_fail(task, (gm_place){database, (uint32_t)GM_MAX(error.line, 0)},
                "this is not a compile_commands.json: %s", error.text);
    gm_defer(task, release_json, root);
    if (!json_is_array(root))
        gm_fail(task, (gm_place){database}, "a compile_commands.json is a list of commands");
    return root;
}

static command_list commands_in(gm_task *task, const gm_source *database) {
    const json_t *root = parse(task, database);
    command_list all = {0};
    for (size_t i = 0; i < json_array_size(root); i++) {
        const json_t *entry = json_array_get(root, i);
        const char *folder = json_string_value(json_object_get(entry, "directory"));
        const char *file = json_string_value(json_object_get(entry, "file"));
        if (!folder || !file)
            gm_fail(task, (gm_place){database}, "command %zu needs a \"directory\" and a \"file\"",
                    i + 1);
        folder = gm_path_beside(task, database->name, *folder ? folder : ".");
        file = *file == '/' ? file : gm_format(task, "%s/%s", folder, file);
        GM_PUSH(task, all,
                (command){.json = entry, .folder = folder, .file = gm_whole_path(task, file)});
    }
    return all;
}

static gm_code_flags flags_of(gm_task *task, const gm_source *database, const command *one) {
    const json_t *arguments = json_object_get(one->json, "arguments");
    const char *line = json_string_value(json_object_get(one->json, "command"));
    gm_words words = {0};
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            gm_fail(task, (gm_place){database}, "an argument for '%.300s' is not a string",
                    one->file);
        GM_PUSH(task, words, gm_format(task, "%s", word));
    }
    if (!words.count && !line)
        gm_fail(task, (gm_place){database}, "'%.300s' needs a \"command\" or \"arguments\"",
                one->file);
    return gm_code_flags_of(task, words.count ? words : gm_split_command(task, line, database),
                            one->folder, database);
}

static size_t nearness(gm_task *task, const char *header, const char *source) {
    size_t folders = 0;
    for (size_t i = 0; header[i] && header[i] == source[i]; i++)
        folders += header[i] == '/';
    return 2 * folders + !strcmp(gm_with_ending(task, gm_file_name(header), ""),
                                 gm_with_ending(task, gm_file_name(source), ""));
}

static const command *nearest_source(gm_task *task, command_list all, const char *header) {
    const command *best = NULL;
    GM_EACH (const command, one, all)
        if (gm_same_letters(gm_file_ending(one->file), ".cu") &&
            (!best || nearness(task, header, one->file) > nearness(task, header, best->file)))
            best = one;
    return best;
}

static const command *command_for(gm_task *task, const gm_source *database, command_list all,
                                  const char *path) {
    const char *whole = gm_whole_path(task, path), *hint = NULL;
    GM_EACH (const command, one, all) {
        if (strcmp(one->file, whole) == 0)
            return one;
        if (!hint && strcmp(gm_file_name(one->file), gm_file_name(whole)) == 0)
            hint = gm_format(task, "it has '%.300s': give that file, or configure the build here",
                             one->file);
    }
    const char *ending = gm_file_ending(path);
    bool is_header = gm_word_index(".cuh .h .hpp .hxx .hh .inl .inc", ending, strlen(ending)) >= 0;
    const command *nearest = is_header ? nearest_source(task, all, whole) : NULL;
    if (!nearest)
        gm_fail_hint(task, (gm_place){database},
                     hint ? hint : "give a source that the build compiles, or use -I and -D",
                     "there is no command for '%.300s'", path);
    return nearest;
}

static const char *joined(gm_task *task, gm_words words) {
    gm_text text = {task};
    GM_EACH (const char *const, word, words)
        gm_print(&text, "%s%s", text.length ? " " : "", *word);
    return gm_text_string(&text);
}

static const char *summary_of(gm_task *task, gm_code_flags code) {
    return gm_format(task, "%s\n%s\n%s", joined(task, code.includes), joined(task, code.defines),
                     joined(task, code.flags));
}

static void note_other_commands(gm_task *task, const gm_source *database, command_list all,
                                const command *taken, gm_compile_entry *entry) {
    size_t count = 0;
    GM_EACH (const command, one, all)
        count += strcmp(one->file, taken->file) == 0;
    const char *summary = summary_of(task, entry->code);
    for (const command *one = taken + 1; one < all.items + all.count; one++) {
        if (strcmp(one->file, taken->file) != 0 ||
            strcmp(summary_of(task, flags_of(task, database, one)), summary) == 0)
            continue;
        GM_PUSH(task, entry->notes,
                gm_format(task, "%s has %zu commands for %s, which differ; the first is taken.",
                          database->name, count, gm_file_name(taken->file)));
        return;
    }
}

const gm_compile_entry *gm_read_compile_entry(gm_task *task, const gm_source *database,
                                              const char *path) {
    command_list all = commands_in(task, database);
    const command *taken = command_for(task, database, all, path);
    gm_compile_entry *entry = GM_NEW(task, gm_compile_entry, 1);
    entry->code = flags_of(task, database, taken);
    if (strcmp(taken->file, gm_whole_path(task, path)) != 0)
        GM_PUSH(task, entry->notes,
                gm_format(task, "A header has no command in %s, so that of %s is taken.",
                          database->name, gm_file_name(taken->file)));
    note_other_commands(task, database, all, taken, entry);
    if (entry->code.left_out.count)
        GM_PUSH(task, entry->notes,
                gm_format(task,
                          "These flags in %s are left out; --compiler-flag gives them: %.300s.",
                          database->name, joined(task, entry->code.left_out)));
    return entry;
}

bool gm_is_compile_database(const gm_source *text) {
    return text->text[strspn(text->text, " \t\n")] == '[' && strstr(text->text, "\"directory\"") &&
           strstr(text->text, "\"file\"");
}
