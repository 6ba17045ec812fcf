#include "describe.h"

#include <stdio.h>

/* For the inside of single quotes. */
static const char *quoted(gm_cli *cli, const char *text) {
    return gm_escaped(cli, gm_escaped(cli, text, "[]:", "\\"), "'", "'\\'");
}

static const char *action(gm_cli *cli, gm_offer offer) {
    if (*offer.words && offer.files)
        return gm_cli_format(cli, "{compadd %s || _files}", offer.words);
    if (*offer.words)
        return gm_cli_format(cli, "(%s)", offer.words);
    return offer.files ? "_files" : " ";
}

static void print_flag(gm_cli *cli, const char *name, const gm_cli_option *option) {
    const char *attachment = name[1] == '-' ? "=" : "+";
    printf(" \\\n        '%s%s%s[%s]", option->repeats ? "*" : "", name,
           option->value ? attachment : "", quoted(cli, option->help));
    if (option->value)
        printf(":%s:%s", quoted(cli, option->value), action(cli, gm_offer_for_flag(cli, option)));
    putchar('\'');
}

static void print_command(gm_cli *cli, const char *name, const gm_cli_command *command) {
    const gm_cli_option *option;
    printf("%s)\n    _arguments -S", name);
    for (size_t i = 0; (option = gm_cli_option_at(command, i)); i++) {
        print_flag(cli, option->name, option);
        if (option->alias)
            print_flag(cli, option->alias, option);
    }
    if (command->operands)
        printf(" \\\n        '*:%s:%s'", quoted(cli, command->operands),
               action(cli, gm_offer_for_operands(cli, command)));
    puts(" ;;");
}

void gm_print_zsh_completion(gm_cli *cli) {
    puts("#compdef gpumodel\n"
         "local -a subcommands=(");
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        printf("    '%s:%s'\n", entry->name, quoted(cli, entry->command->summary));
    puts(")\n"
         "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
         "    _describe command subcommands || compadd -- --help --version\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        print_command(cli, entry->name, entry->command);
    puts("esac");
}
