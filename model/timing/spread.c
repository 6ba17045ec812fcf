#include "model/timing/spread.h"

#include "model/base/map.h"

#include <math.h>

void gm_start_spread(gm_spread *spread, uint64_t seed) {
    *spread = (gm_spread){.draws = gm_hash(seed)};
    float mean = 0;
    for (int card = 0; card < GM_CARDS; card++) {
        spread->quantiles[card] = -logf(-logf(((float)card + 0.5F) / GM_CARDS));
        mean += spread->quantiles[card] / GM_CARDS;
    }
    for (int card = 0; card < GM_CARDS; card++)
        spread->quantiles[card] -= mean;
}

/* Fisher and Yates's shuffle, a step at a time. A card is held as its difference from its place, so
 * that a zeroed deck is in order. */
static uint32_t deal(gm_deck *deck, uint64_t random) {
    uint32_t top = deck->dealt++ % GM_CARDS,
             other = top + (uint32_t)((random >> 32) * (GM_CARDS - top) >> 32);
    uint32_t card = deck->cards[other] ^ other;
    deck->cards[other] = (uint8_t)(deck->cards[top] ^ top ^ other);
    deck->cards[top] = (uint8_t)(card ^ top);
    return card;
}

double gm_deviation(gm_spread *spread, gm_deck *deck, uint64_t span, double now, double hold) {
    struct gm_span_draw *draw = &spread->recent[gm_hash(span) % GM_REMEMBERED_SPANS];
    if (draw->span != span || now >= draw->until)
        *draw = (struct gm_span_draw){span, now + hold,
                                      spread->quantiles[deal(deck, gm_hash(++spread->draws))]};
    return draw->deviation;
}
