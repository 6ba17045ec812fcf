/* The command may be anyone's, so nothing is taken that a kernel file could not give: folders,
 * macros, and the flags that gm_find_unsafe_flag() knows. */
#include "src/input/toolkit/command_line.h"

#include "src/host/file.h"
#include "src/input/toolkit/flags.h"

enum { MOST_OPTION_FILES = 64, LARGEST_OPTION_FILE = 1 << 20 };

typedef struct reader {
    gm_task *task;
    const char *folder;
    const gm_source *origin;
    gm_code_flags code;
    gm_words system_includes;
    size_t option_files;
    bool is_for_nvcc; /* or else for Clang */
} reader;

/* The words of a command, and the one at hand. */
typedef struct cursor {
    gm_words words;
    size_t at;
} cursor;

static const char *read_word(gm_text *word, const char *at, const gm_source *origin) {
    char quote = 0;
    for (; *at && (quote || !strchr(" \t\n\r", *at)); at++) {
        if (*at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", at[1]))) {
            at++;
            gm_write(word, at, *at != '\n');
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
        } else {
            gm_write(word, at, 1);
        }
    }
    if (quote)
        gm_fail(word->task, (gm_place){origin}, "a command has a quote that is not closed");
    return at;
}

gm_words gm_split_command(gm_task *task, const char *command, const gm_source *origin) {
    gm_words words = {0};
    for (const char *at = command; *(at += strspn(at, " \t\n\r"));) {
        gm_text word = {task};
        at = read_word(&word, at, origin);
        if (word.length)
            GM_PUSH(task, words, word.bytes);
    }
    return words;
}

/* The value of the word at hand, if it is one of `names`; the cursor then moves to its last word.
 * The value is the next word, or follows "=", or for a name such as -D follows at once. */
static const char *value_of(cursor *in, const char *names) {
    const char *word = in->words.items[in->at];
    for (size_t length; *names; names += length + (names[length] != 0)) {
        length = strcspn(names, " ");
        if (strncmp(word, names, length) != 0)
            continue;
        if (!word[length]) {
            const char *next = in->at + 1 < in->words.count ? in->words.items[++in->at] : NULL;
            return next ? next : "";
        }
        if (word[length] == '=' || length == 2 || (word[length] == '/' && names[1] == 'i'))
            return word + length + (word[length] == '=');
    }
    return NULL;
}

/* nvcc takes a list where Clang takes one value. */
static gm_words items_of(gm_task *task, const char *list) {
    gm_words items = {0};
    for (size_t length; *list; list += length + (list[length] != 0)) {
        length = strcspn(list, ",");
        if (length)
            GM_PUSH(task, items, gm_substring(task, list, length));
    }
    return items;
}

static const char *path_of(const reader *job, const char *path) {
    return *path == '/' ? path : gm_format(job->task, "%s/%s", job->folder, path);
}

/* The headers of the build's toolkit may not suit the nvcc that is here, which has its own. */
static void add_folders(reader *job, gm_words *to, const char *value) {
    gm_words folders = {0};
    if (gm_is_folder(path_of(job, value)))
        GM_PUSH(job->task, folders, value);
    else
        folders = items_of(job->task, value);
    GM_EACH (const char *const, name, folders) {
        const char *folder = path_of(job, *name);
        if (!gm_path_exists(gm_format(job->task, "%s/cuda_runtime.h", folder)))
            GM_PUSH(job->task, *to, folder);
    }
}

static void undefine(reader *job, const char *name) {
    gm_words kept = {0};
    GM_EACH (const char *const, define, job->code.defines)
        if (strcspn(*define, "=(") != strlen(name) || !gm_starts_with(*define, name))
            GM_PUSH(job->task, kept, *define);
    job->code.defines = kept;
}

/* To nvcc, "A=1,B" is two macros, and "\," a comma. Those within brackets or quotes stay too. */
static void define(reader *job, const char *list) {
    gm_text macro = {job->task};
    int depth = 0;
    bool is_quoted = false;
    for (const char *at = list;; at++) {
        is_quoted ^= *at == '"';
        depth +=
            (*at == '(' || *at == '{' || *at == '<') - (*at == ')' || *at == '}' || *at == '>');
        if (*at && (*at != ',' || depth > 0 || is_quoted || !job->is_for_nvcc)) {
            at += at[0] == '\\' && at[1] == ',';
            gm_write(&macro, at, 1);
            continue;
        }
        if (macro.length)
            GM_PUSH(job->task, job->code.defines, macro.bytes);
        if (!*at)
            return;
        macro = (gm_text){job->task};
    }
}

static void read_words(reader *job, gm_words words);

static void read_option_file(reader *job, const char *name) {
    gm_task *task = job->task;
    const char *path = path_of(job, name);
    if (++job->option_files > MOST_OPTION_FILES)
        gm_fail(task, (gm_place){job->origin},
                "a command is over the limit of %d files of options, or one names itself",
                MOST_OPTION_FILES);
    if (!gm_is_plain_file(path))
        gm_fail_hint(task, (gm_place){job->origin}, "configure the build again",
                     "a command takes options from '%.300s', which is not a file", path);
    gm_bytes bytes = gm_read_bytes(task, path, GM_NOWHERE, LARGEST_OPTION_FILE);
    const gm_source *text = gm_source_from_memory(task, path, bytes.bytes, bytes.size);
    read_words(job, gm_split_command(task, text->text, text));
}

static bool read_preprocessor_flag(reader *job, cursor *in) {
    const char *value, *word = in->words.items[in->at];
    if ((value = value_of(in, "-D --define-macro"))) {
        define(job, value);
    } else if ((value = value_of(in, "-U --undefine-macro"))) {
        undefine(job, value);
    } else if ((value = value_of(in, "-I --include-path --include-directory -iquote"))) {
        add_folders(job, &job->code.includes, value);
    } else if ((value = value_of(in, "-isystem --system-include -idirafter"))) {
        add_folders(job, &job->system_includes, value);
    } else if ((value = value_of(in, "--options-file -optf")) || *word == '@') {
        gm_words names = items_of(job->task, value ? value : word + 1);
        GM_EACH (const char *const, name, names)
            read_option_file(job, *name);
    } else {
        return false;
    }
    return true;
}

/* nvcc hands Clang's -f flags on to the host's compiler, so they leave its device code alone. */
static const char *as_nvcc_spells(const reader *job, cursor *in) {
    gm_task *task = job->task;
    static const char *const spellings[][2] = {{"-ffast-math", "-use_fast_math"},
                                               {"-ffp-contract=off", "-fmad=false"},
                                               {"-fgpu-flush-denormals-to-zero", "-ftz=true"},
                                               {"-fcuda-flush-denormals-to-zero", "-ftz=true"},
                                               {"-fgpu-rdc", "-rdc=true"},
                                               {"-fcuda-rdc", "-rdc=true"},
                                               {"-dc", "-rdc=true"},
                                               {"--device-c", "-rdc=true"},
                                               {"--cuda-noopt-device-debug", "-G"}};
    const char *value, *word = in->words.items[in->at];
    for (size_t i = 0; i < GM_COUNT(spellings); i++)
        if (strcmp(word, spellings[i][0]) == 0 && !(job->is_for_nvcc && word[1] == 'f'))
            return spellings[i][1];
    if ((value = value_of(in, "-std --std")))
        return gm_format(task, "-std=c%s", value + strcspn(value, "+"));
    if ((value = value_of(in, "-Xcuda-ptxas -Xptxas --ptxas-options")))
        return gm_format(task, "-Xptxas %s", value);
    return word;
}

/* Those for the output, the target, the host's compiler and the linker; and any operand. */
static bool skip_idle_flag(cursor *in) {
    static const char *const starts[] = {"-W",        "-f",       "-m",      "-g",
                                         "-O",        "-M",       "--cuda-", "--offload",
                                         "--no-cuda", "-pthread", "-pipe",   "--forward"};
    static const char code_flags[] = "-fmad -ftz -maxrregcount";
    const char *word = in->words.items[in->at];
    if (value_of(in, "-MF -MT -MQ -ccbin --compiler-bindir -arch --gpu-architecture -code "
                     "--gpu-code -gencode --generate-code -Xlinker -Xfatbin -Xcudafe -Xclang "
                     "--threads -Werror --Werror -diag-suppress --diag-suppress --output-file"))
        return true;
    if (*word != '-' || gm_word_index("-c --compile -o -x -t -- -v -w", word, strlen(word)) >= 0)
        return true;
    for (size_t i = 0; i < GM_COUNT(starts); i++)
        if (gm_starts_with(word, starts[i]))
            return gm_word_index(code_flags, word, strcspn(word, "=")) < 0 &&
                   !gm_starts_with(word, "-Ofc") && !gm_starts_with(word, "-Ofast-");
    return false;
}

static bool is_safe(gm_task *task, gm_words flag) {
    GM_EACH (const char *const, word, flag)
        for (const char *at = *word; *at; at++)
            if (*at != ' ' && !gm_is_plain_word((const char[]){*at, 0}))
                return false;
    return gm_find_unsafe_flag(task, flag) == flag.count;
}

/* A flag that is not safe alone may be so with the next word for its value. */
static void read_code_flag(reader *job, cursor *in) {
    gm_task *task = job->task;
    const char *header = value_of(in, "-include --pre-include"), *word = in->words.items[in->at];
    const char *flag =
        header ? gm_format(task, "-include=%s", path_of(job, header)) : as_nvcc_spells(job, in);
    if (header && !gm_path_exists(path_of(job, header))) /* so it is in one of the folders */
        flag = gm_format(task, "-include=%s", header);
    if (flag == word && skip_idle_flag(in))
        return;
    const char *with_value[] = {flag,
                                in->at + 1 < in->words.count ? in->words.items[in->at + 1] : "-"};
    if (is_safe(task, (gm_words){&flag, 1})) {
        GM_PUSH(task, job->code.flags, flag);
    } else if (flag == word && *with_value[1] != '-' && !strchr(word, '=') &&
               is_safe(task, (gm_words){with_value, 2})) {
        GM_PUSH(task, job->code.flags, gm_format(task, "%s=%s", flag, with_value[1]));
        in->at++;
    } else {
        GM_PUSH(task, job->code.left_out, flag);
    }
}

/* The host's compiler preprocesses the device's code too, so its macros and folders count. */
static void read_host_flags(reader *job, const char *list) {
    cursor in = {0};
    gm_words items = items_of(job->task, list);
    GM_EACH (const char *const, item, items)
        gm_add_words(job->task, &in.words, gm_split_command(job->task, *item, job->origin));
    for (; in.at < in.words.count; in.at++)
        read_preprocessor_flag(job, &in);
}

static void read_words(reader *job, gm_words words) {
    for (cursor in = {words}; in.at < words.count; in.at++) {
        const char *for_host = value_of(&in, "-Xcompiler --compiler-options");
        if (for_host)
            read_host_flags(job, for_host);
        else if (!read_preprocessor_flag(job, &in))
            read_code_flag(job, &in);
    }
}

/* It may come after a launcher, such as ccache. */
static bool runs_nvcc(gm_words words) {
    for (size_t i = 0; i < words.count && *words.items[i] != '-'; i++)
        if (strstr(gm_file_name(words.items[i]), "nvcc"))
            return true;
    return false;
}

gm_code_flags gm_code_flags_of(gm_task *task, gm_words words, const char *folder,
                               const gm_source *origin) {
    reader job = {
        .task = task, .folder = folder, .origin = origin, .is_for_nvcc = runs_nvcc(words)};
    read_words(&job, words);
    gm_add_words(task, &job.code.includes, job.system_includes);
    return job.code;
}
