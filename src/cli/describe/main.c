#include "describe.h"

#include <string.h>

static const struct {
    const char *name;
    void (*print)(gm_cli *cli);
} forms[] = {{"man", gm_print_man_page},
             {"bash", gm_print_bash_completion},
             {"zsh", gm_print_zsh_completion},
             {"fish", gm_print_fish_completion}};

const char *gm_escaped(gm_cli *cli, const char *text, const char *special, const char *escape) {
    const char *escaped = "";
    for (; *text; text++)
        escaped =
            gm_cli_format(cli, "%s%s%c", escaped, strchr(special, *text) ? escape : "", *text);
    return escaped;
}

int main(int argc, char **argv) {
    gm_cli cli = {0};
    for (size_t i = 0; argc == 2 && i < sizeof forms / sizeof *forms; i++) {
        if (strcmp(argv[1], forms[i].name) == 0) {
            forms[i].print(&cli);
            gm_cli_exit(&cli, 0);
        }
    }
    gm_cli_fail(&cli, NULL, "usage: describe man|bash|zsh|fish");
}
