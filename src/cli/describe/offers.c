/* What any shell should offer, judged from what the help calls a value. */
#include "describe.h"

#include <string.h>

static const char *with_word(gm_cli *cli, const char *words, const char *word, size_t length) {
    return gm_cli_format(cli, "%s%s%.*s", words, *words ? " " : "", (int)length, word);
}

const char *gm_command_names(gm_cli *cli) {
    const char *names = "";
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        names = with_word(cli, names, entry->name, strlen(entry->name));
    return names;
}

static gm_offer devices(gm_cli *cli) {
    static const char *const lists[] = {"devices", "architectures"};
    gm_result *known;
    gm_cli_check(cli, gm_device_list(&known, &cli->error));
    gm_cli_defer(cli, gm_cli_release_result, known);
    gm_offer offer = {"", true};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (size_t i = 0; i < gm_result_count(known, lists[list]); i++) {
            const char *id =
                gm_result_text(known, gm_cli_format(cli, "%s[%zu].id", lists[list], i));
            offer.words = with_word(cli, offer.words, id, strlen(id));
        }
    }
    return offer;
}

gm_offer gm_offer_for_flag(gm_cli *cli, const gm_cli_option *option) {
    if (strcmp(option->name, "--device") == 0)
        return devices(cli);
    gm_offer offer = {"", strstr(option->value, "FILE") || strstr(option->value, "FOLDER")};
    const char *choices = strchr(option->value, '|') ? option->value : option->choices;
    for (size_t length; choices && *choices; choices += length + (choices[length] != '\0')) {
        length = strcspn(choices, "|");
        offer.words = with_word(cli, offer.words, choices, length);
    }
    return offer;
}

gm_offer gm_offer_for_operands(gm_cli *cli, const gm_cli_command *command) {
    if (command == &gm_devices_command)
        return devices(cli);
    return (gm_offer){"", command->operands && strcmp(command->operands, "EXPR") != 0};
}
