#include "card_flags.h"

#include <gpumodel/quantity.h>
#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_COLUMNS = 40, MOST_CARDS = 1024 };

static void show_progress(const char *step, size_t done, size_t total, void *data) {
    fprintf(stderr, "\r%-*s\r", PROGRESS_COLUMNS,
            gm_cli_format(data, "measuring %s (%zu of %zu)", step, done + 1, total));
}

static void release_card(void *card) {
    gm_card_free(card);
}

gm_card *gm_cli_card(gm_cli *cli) {
    const char *replay = gm_cli_value(cli, "--replay"), *ordinal = gm_cli_value(cli, "--gpu");
    if (replay && ordinal)
        gm_cli_fail(cli, "a recording is of one card", "give --gpu or --replay, but not both");
    int64_t number = 0;
    if (ordinal)
        gm_cli_check(cli, gm_parse_whole("--gpu", ordinal, GM_QUANTITY_NUMBER, 0, MOST_CARDS,
                                         &number, &cli->error));
    gm_card_options options = {sizeof options, (uint32_t)number, gm_cli_has(cli, "--no-counters"),
                               isatty(STDERR_FILENO) ? show_progress : NULL, cli};
    gm_card *card;
    gm_cli_check(cli, replay ? gm_card_replay(replay, &options, &card, &cli->error)
                             : gm_card_create(&options, &card, &cli->error));
    gm_cli_defer(cli, release_card, card);
    return card;
}

const gm_device *gm_cli_card_device(gm_cli *cli) {
    return gm_cli_has(cli, "--device") ? gm_cli_device(cli) : NULL;
}

void gm_cli_card_done(gm_cli *cli, const gm_card *card, gm_status status) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%*s\r", PROGRESS_COLUMNS, "");
    if (gm_cli_has(cli, "--record")) {
        char *text;
        gm_status saved = gm_card_recording(card, &text, status == GM_OK ? &cli->error : NULL);
        gm_cli_defer(cli, gm_free, text);
        if (text)
            gm_cli_write_file(cli, gm_cli_value(cli, "--record"), text);
        status = status == GM_OK ? saved : status;
    }
    gm_cli_check(cli, status);
}
