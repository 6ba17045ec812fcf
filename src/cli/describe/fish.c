#include "describe.h"

#include <stdio.h>

static void start_rule(const char *command) {
    printf("complete -c gpumodel -n '__fish_seen_subcommand_from %s'", command);
}

static void print_name(const char *flag) {
    printf(flag[1] == '-' ? " -l %s" : " -s %s", flag + (flag[1] == '-' ? 2 : 1));
}

static void print_offer(gm_offer offer) {
    printf(offer.files ? " -F" : " -f");
    if (*offer.words)
        printf(" -a '%s'", offer.words);
}

static void end_rule(gm_cli *cli, const char *description) {
    printf(" -d '%s'\n", gm_escaped(cli, description, "'\\", "\\"));
}

static void print_command(gm_cli *cli, const char *name, const gm_cli_command *command) {
    printf("complete -c gpumodel -n '__fish_use_subcommand; or __fish_seen_subcommand_from help' "
           "-f -a %s",
           name);
    end_rule(cli, command->summary);
    start_rule(name);
    print_offer(gm_offer_for_operands(cli, command));
    putchar('\n');
    const gm_cli_option *option;
    for (size_t i = 0; (option = gm_cli_option_at(command, i)); i++) {
        start_rule(name);
        print_name(option->name);
        if (option->alias)
            print_name(option->alias);
        if (option->value) {
            printf(" -r");
            print_offer(gm_offer_for_flag(cli, option));
        }
        end_rule(cli, option->help);
    }
}

void gm_print_fish_completion(gm_cli *cli) {
    puts("complete -c gpumodel -n __fish_use_subcommand -l help -d 'list the commands'\n"
         "complete -c gpumodel -n __fish_use_subcommand -l version -d 'print the version'");
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        print_command(cli, entry->name, entry->command);
}
