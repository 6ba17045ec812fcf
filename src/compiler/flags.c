#include "src/compiler/flags.h"

#include <string.h>

/* "-arch sm_80" in one piece is two words, but "-DA=b c" and "-Imy folder" are one. */
static gm_command words_of(gm_task *task, gm_arguments flags) {
    gm_command words = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        size_t length = strcspn(flag, " =");
        bool is_joined = length > 2 && flag[0] == '-' && (flag[1] == 'D' || flag[1] == 'I');
        if (flag[0] == '-' && flag[length] == ' ' && !is_joined) {
            GM_PUSH(task, words, gm_substring(task, flag, length));
            flag += length + strspn(flag + length, " ");
        }
        if (*flag)
            GM_PUSH(task, words, flag);
    }
    return words;
}

/* The value of the option at *at, which then moves to its last word. NULL for another option. */
static const char *value_of(gm_task *task, const gm_command *words, size_t *at,
                            const char *short_name, const char *long_name) {
    const char *word = words->items[*at],
               *name = word[0] && word[1] == '-' ? long_name : short_name;
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (length > 2 && word[length] && word[length] != '='))
        return NULL;
    if (word[length])
        return word + length + (word[length] == '=');
    if (++*at == words->count)
        gm_fail(task, GM_NOWHERE, "the compiler flag %s needs a value", name);
    return words->items[*at];
}

static void add_each(gm_task *task, gm_command *command, const char *list) {
    for (size_t length; *list; list += length + (list[length] != 0)) {
        length = strcspn(list, ", ");
        if (length)
            GM_PUSH(task, *command, gm_substring(task, list, length));
    }
}

static bool is_either(const char *word, const char *short_name, const char *long_name) {
    return strcmp(word, short_name) == 0 || strcmp(word, long_name) == 0;
}

static void note_for_ptxas(gm_task *task, gm_sorted_flags *sorted, const gm_command *words,
                           size_t *at) {
    const char *value, *word = words->items[*at];
    if ((value = value_of(task, words, at, "-Xptxas", "--ptxas-options")))
        add_each(task, &sorted->ptxas, value);
    else if ((value = value_of(task, words, at, "-maxrregcount", "--maxrregcount")))
        GM_PUSH(task, sorted->ptxas, gm_format(task, "-maxrregcount=%s", value));
    else if ((value = value_of(task, words, at, "-fmad", "--fmad")))
        GM_PUSH(task, sorted->ptxas, gm_format(task, "--fmad=%s", value));
    else if ((value = value_of(task, words, at, "-rdc", "--relocatable-device-code")))
        add_each(task, &sorted->ptxas, strcmp(value, "true") == 0 ? "--compile-only" : "");
    else if (value_of(task, words, at, "-arch", "--gpu-architecture") ||
             value_of(task, words, at, "-gencode", "--generate-code"))
        sorted->has_architecture = true;
    else if (is_either(word, "-c", "--compile") || is_either(word, "-cubin", "--cubin") ||
             is_either(word, "-run", "--run") || is_either(word, "-o", "--output-file"))
        gm_fail_hint(task, GM_NOWHERE, "leave it out: only PTX is made, and no file is left",
                     "the compiler flag %s chooses nvcc's output", word);
}

static void pass_to_nvcc(gm_task *task, gm_sorted_flags *sorted, const char *word) {
    if (!gm_is_plain_word(word))
        gm_fail_hint(task, GM_NOWHERE,
                     "give each word as a flag of its own, without quotes; -D and -I take any text",
                     "the compiler flag '%.200s' has a character that nvcc would hand to a shell",
                     word);
    GM_PUSH(task, sorted->nvcc, word);
}

gm_sorted_flags gm_sort_flags(gm_task *task, gm_arguments flags) {
    gm_sorted_flags sorted = {0};
    gm_command words = words_of(task, flags);
    for (size_t at = 0; at < words.count; at++) {
        size_t first = at;
        const char *value;
        if ((value = value_of(task, &words, &at, "-D", "--define-macro"))) {
            GM_PUSH(task, sorted.defines, value);
        } else if ((value = value_of(task, &words, &at, "-I", "--include-path"))) {
            GM_PUSH(task, sorted.includes, value);
        } else {
            note_for_ptxas(task, &sorted, &words, &at);
            while (first <= at)
                pass_to_nvcc(task, &sorted, words.items[first++]);
        }
    }
    return sorted;
}
