#include "src/commands/card/recording.h"

#include "src/result/json.h"

#include <math.h>
#include <string.h>

enum { RECORDING_FORMAT = 1 };

static const char REFUSAL[] = "this is not a recording";
static const char HINT[] = "validate, calibrate and measure write one with --record FILE";

#define COUNTER_NAME(name, metric) metric,
static const char *const counter_names[] = {GM_COUNTERS(COUNTER_NAME)};

static void set(gm_node node, const char *key, json_t *value) {
    if (json_object_set_new(node.json, key, value))
        gm_fail_no_memory(node.task);
}

gm_node gm_record(gm_task *task, gm_card *card, const char *key) {
    key = gm_valid_utf8(task, key);
    set((gm_node){task, card->recording}, key, json_object());
    return (gm_node){task, json_object_get(card->recording, key)};
}

void gm_record_facts(gm_task *task, gm_card *card) {
    gm_put_count((gm_node){task, card->recording}, "format", RECORDING_FORMAT);
    gm_node node = gm_record(task, card, "card");
    gm_put_text(node, "name", card->facts.name);
#define PUT_FACT(name) gm_put_count(node, #name, (double)card->facts.name);
    GM_CARD_FACTS(PUT_FACT)
    GM_OPTIONAL_CARD_FACTS(PUT_FACT)
}

/* Times are kept to seven digits, as they are written, so that a replay sees the same numbers. */
static void put_figure(gm_node node, const char *key, double value) {
    if (value == floor(value) && fabs(value) < 0x1p63)
        set(node, key, json_integer((json_int_t)value));
    else if (isfinite(value))
        set(node, key,
            json_real(gm_read_double(node.task, gm_format(node.task, "%.6e", value), NULL)));
}

void gm_record_reading(gm_task *task, gm_card *card, const char *key, const gm_reading *reading) {
    gm_node node = gm_record(task, card, key);
#define PUT_FIELD(name)                                                                            \
    if (reading->name != 0)                                                                        \
        put_figure(node, #name, reading->name);
    GM_READING_FIELDS(PUT_FIELD)
    for (size_t i = 0; i < GM_COUNTER_COUNT; i++)
        if (reading->counted >> i & 1)
            put_figure(node, counter_names[i], reading->counters[i]);
}

/* Of a kernel that was loaded and not run, only the resources are known. */
gm_reading gm_recorded_reading(const gm_card *card, const char *key) {
    const json_t *entry = json_object_get(card->recording, key);
    bool ran = json_object_get(entry, "runs") && !json_object_get(entry, "errors");
    gm_reading reading = {0};
#define GET_FIELD(name) reading.name = ran ? json_number_value(json_object_get(entry, #name)) : NAN;
    GM_READING_FIELDS(GET_FIELD)
    reading.errors = json_number_value(json_object_get(entry, "errors"));
    if (json_object_get(entry, "registers")) {
        reading.registers = json_number_value(json_object_get(entry, "registers"));
        reading.static_smem = json_number_value(json_object_get(entry, "static_smem"));
        reading.driver_blocks = json_number_value(json_object_get(entry, "driver_blocks"));
        reading.driver_clusters = json_number_value(json_object_get(entry, "driver_clusters"));
    }
    for (size_t i = 0; i < GM_COUNTER_COUNT; i++) {
        const json_t *count = json_object_get(entry, counter_names[i]);
        bool counted = ran && json_is_number(count) && !card->options.no_counters;
        reading.counters[i] = counted ? json_number_value(count) : NAN;
        reading.counted |= (uint32_t)counted << i;
    }
    return reading;
}

_Noreturn static void refuse(gm_task *task, gm_place place, const char *cause) {
    gm_fail_hint(task, place, HINT, "%s: %s", REFUSAL, cause);
}

static uint64_t read_fact(gm_task *task, const json_t *facts, const char *name, gm_place place) {
    const json_t *value = json_object_get(facts, name);
    if (!json_is_integer(value) || json_integer_value(value) < 0)
        refuse(task, place, gm_format(task, "card.%s must be a whole number", name));
    return (uint64_t)json_integer_value(value);
}

static void read_facts(gm_task *task, gm_card *card, gm_place place) {
    const json_t *entry = json_object_get(card->recording, "card");
    const char *name = gm_get_text(entry, "name");
    gm_card_facts *facts = &card->facts;
    if (!name || strlen(name) >= sizeof facts->name)
        refuse(task, place, "it lacks card.name");
    memcpy(facts->name, name, strlen(name) + 1);
#define GET_FACT(name) facts->name = read_fact(task, entry, #name, place);
    GM_CARD_FACTS(GET_FACT)
#define GET_OPTIONAL_FACT(name)                                                                    \
    facts->name = json_object_get(entry, #name) ? read_fact(task, entry, #name, place) : 0;
    GM_OPTIONAL_CARD_FACTS(GET_OPTIONAL_FACT)
    if (facts->major > 99 || facts->minor > 9 || !facts->sms || facts->sms > 4096 ||
        facts->smem_per_block_opt_in < 32 << 10 || facts->threads_per_sm < 1024 ||
        facts->threads_per_sm > 8192 || facts->l2_bytes < 128 << 10 ||
        facts->l2_bytes > facts->probe_bytes || facts->probe_bytes > 1 << 30 ||
        (facts->probe_bytes & (facts->probe_bytes - 1)))
        refuse(task, place, "no GPU has the figures of its card");
}

void gm_read_recording(gm_task *task, gm_card *card, const gm_source *source) {
    json_t *parsed = gm_parse_json(task, source, REFUSAL, HINT);
    json_decref(card->recording);
    card->recording = json_incref(parsed);
    gm_place start = {source};
    if (gm_get_number(parsed, "format") != RECORDING_FORMAT)
        refuse(task, start, "this version of gpumodel reads recordings of format 1");
    read_facts(task, card, start);
}

const char *gm_recording_text(gm_task *task, const gm_card *card) {
    gm_text text = {task};
    const char *key, *separator = "{";
    json_t *entry;
    json_object_foreach (card->recording, key, entry) {
        gm_print(&text, "%s\n", separator);
        gm_write_json_string(&text, key);
        gm_print(&text, ": ");
        gm_write_json_line(&text, entry);
        separator = ",";
    }
    gm_print(&text, "\n}\n");
    return gm_text_string(&text);
}
