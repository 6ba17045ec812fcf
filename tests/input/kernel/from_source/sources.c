#include "tests/input/kernel/from_source/sources.h"

run run_on(const char *command, const char *text, const char *const *flags) {
    gm_words words = {0};
    const char *start[] = {gpumodel_path, command, write_file("app.cu", text),
                           "--compiler=builtin"};
    gm_add_words(test_task(), &words, (gm_words){.items = start, .count = GM_COUNT(start)});
    for (; *flags; flags++)
        GM_PUSH(test_task(), words, *flags);
    GM_PUSH(test_task(), words, NULL);
    return run_program(words.items);
}

run run_filled_in(const char *hint) {
    const char *at = strstr(hint, "gpumodel ");
    ck_assert_msg(at, "no command in: %s", hint);
    gm_text line = {test_task()};
    gm_print(&line, "\"$0\"");
    for (at += strlen("gpumodel"); *at && *at != '\n';) {
        bool is_number = gm_starts_with(at, "NUMBER");
        gm_print(&line, "%.*s", is_number ? 4 : 1, is_number ? "1024" : at);
        at += is_number ? strlen("NUMBER") : 1;
    }
    gm_print(&line, " --json --no-advice");
    return run_program(WORDS("/bin/sh", "-c", line.bytes, gpumodel_path));
}
