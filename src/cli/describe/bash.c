#include "describe.h"

#include <stdio.h>

static void print_offer(const char *pattern, gm_offer offer) {
    printf("    %s) words='%s' files=%d ;;\n", pattern, offer.words, offer.files);
}

static void print_command(gm_cli *cli, const char *name, const gm_cli_command *command) {
    const char *flags = "";
    const gm_cli_option *option;
    for (size_t i = 0; (option = gm_cli_option_at(command, i)); i++) {
        flags = gm_cli_format(cli, "%s%s%s", flags, i ? " " : "", option->name);
        if (option->alias)
            flags = gm_cli_format(cli, "%s %s", flags, option->alias);
        const char *pattern = gm_cli_format(cli, "%s:%s:*", name, option->name);
        if (option->alias)
            pattern = gm_cli_format(cli, "%s | %s:%s:*", pattern, name, option->alias);
        if (option->value)
            print_offer(pattern, gm_offer_for_flag(cli, option));
    }
    print_offer(gm_cli_format(cli, "%s:*:%s*", name, command->operands ? "-" : ""),
                (gm_offer){flags});
    if (command->operands)
        print_offer(gm_cli_format(cli, "%s:*", name), gm_offer_for_operands(cli, command));
}

void gm_print_bash_completion(gm_cli *cli) {
    puts("# shellcheck shell=bash\n"
         "_gpumodel() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
         "    local command=${COMP_WORDS[1]} words='' files=0 found\n"
         "    # Bash splits --flag=value into three words.\n"
         "    [ \"$word\" != = ] || word=''\n"
         "    [ \"$before\" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    [ \"$COMP_CWORD\" != 1 ] || command=''\n"
         "    case $command:$before:$word in");
    print_offer(":*:-*", (gm_offer){"--help --version"});
    print_offer(":* | help:help:*", (gm_offer){gm_command_names(cli)});
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        print_command(cli, entry->name, entry->command);
    puts("    esac\n"
         "    COMPREPLY=()\n"
         "    for found in $words; do\n"
         "        [[ $found != \"$word\"* ]] || COMPREPLY+=(\"$found\")\n"
         "    done\n"
         "    # Bash itself then offers files, where no word fits.\n"
         "    [ \"$files\" = 1 ] || compopt +o default 2>/dev/null\n"
         "    return 0\n"
         "}\n"
         "complete -o default -F _gpumodel gpumodel");
}
