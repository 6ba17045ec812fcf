/* The flags of the commands that run on a GPU. */
#ifndef GM_SRC_CLI_CARD_FLAGS_H
#define GM_SRC_CLI_CARD_FLAGS_H

#include "cli.h"

#include <gpumodel/hardware.h>

/* clang-format off */
#define GM_CLI_CARD_OPTIONS                                                                        \
    {"--gpu", "N", "which card, from 0 as CUDA numbers them"},                                     \
    {"--no-counters", NULL, "go by timing alone, and leave the hardware's counters be"},           \
    {"--record", "FILE", "save every raw measurement, for --replay", .writes = true},              \
    {"--replay", "FILE", "answer from such a recording, with no GPU"}
/* clang-format on */

/* It lasts until the exit. */
gm_card *gm_cli_card(gm_cli *cli);
/* After the call that used the card: writes --record, even where the call failed, then checks. */
void gm_cli_card_done(gm_cli *cli, const gm_card *card, gm_status status);

#endif
