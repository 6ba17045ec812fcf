/* The man page and the shells' completions, which the build writes from the commands' tables. */
#ifndef GM_SRC_CLI_DESCRIBE_DESCRIBE_H
#define GM_SRC_CLI_DESCRIBE_DESCRIBE_H

#include "frame.h"

/* What to offer for a flag's value, or for an operand. */
typedef struct gm_offer {
    const char *words; /* with spaces between; may be empty */
    bool files;
} gm_offer;

gm_offer gm_offer_for_flag(gm_cli *cli, const gm_cli_option *option);
gm_offer gm_offer_for_operands(gm_cli *cli, const gm_cli_command *command);
/* With spaces between. */
const char *gm_command_names(gm_cli *cli);

/* `text` with `escape` before each of the characters in `special`. */
const char *gm_escaped(gm_cli *cli, const char *text, const char *special, const char *escape);

void gm_print_man_page(gm_cli *cli);
void gm_print_bash_completion(gm_cli *cli);
void gm_print_zsh_completion(gm_cli *cli);
void gm_print_fish_completion(gm_cli *cli);

#endif
