/* Texture and surface instructions: the request that a warp makes, and the values that it gets.
 *
 * The texture unit serves a warp in groups of neighbouring lanes: 8 for a fetch by index and for a
 * surface, and else 4. Its data has banks of 4 bytes, chosen by a texel's place in its row, and a
 * group takes a wavefront for each distinct word in its fullest bank. A surface's also takes one
 * for each aligned 32 bytes that it reaches into. */
#include "model/exec/faults.h"
#include "model/exec/memory.h"
#include "model/exec/requests.h"
#include "model/exec/texels.h"
#include "model/ir/arithmetic/arithmetic.h"

#include <math.h>

enum { FIRST_ELEMENT = 4, LINEAR_BANKS = 16, IMAGE_BANKS = 8, MOST_GROUP_WORDS = 256 };

typedef struct fetch {
    const gm_inst *inst;
    const gm_texture *textures[GM_WARP_SIZE];
    gm_texel_set sets[GM_WARP_SIZE];
    uint32_t mask;
} fetch;

static const gm_texture *texture_of(const gm_executor *executor, uint64_t handle) {
    const gm_launch *launch = executor->graph->launch;
    uint64_t index = handle - GM_FIRST_TEXTURE_HANDLE;
    return index < launch->textures.count ? &launch->textures.items[index] : NULL;
}

static uint32_t region_of(const gm_executor *executor, const gm_texture *texture) {
    return gm_buffer_region(executor->graph->program, texture->buffer);
}

static uint64_t start_of(const gm_executor *executor, const gm_texture *texture) {
    return executor->graph->layout.regions[region_of(executor, texture)].start + texture->offset;
}

static uint32_t bytes_per_lane(const gm_inst *inst, const gm_texture *texture) {
    uint32_t bytes = inst->mode >= GM_SURFACE_LOAD ? inst->bytes : gm_texel_bytes(texture);
    return GM_MIN(GM_MAX(bytes, 1), GM_MATRIX_ROW_BYTES);
}

typedef struct word_set {
    uint64_t words[MOST_GROUP_WORDS];
    uint32_t count;
} word_set;

/* Returns whether it is new. */
static bool add_word(word_set *set, uint64_t word) {
    for (uint32_t i = 0; i < set->count; i++)
        if (set->words[i] == word)
            return false;
    if (set->count < MOST_GROUP_WORDS)
        set->words[set->count++] = word;
    return true;
}

static uint32_t group_wavefronts(const fetch *made, uint32_t lanes, bool is_linear) {
    word_set words, pieces;
    words.count = pieces.count = 0;
    uint32_t in_bank[LINEAR_BANKS] = {0}, most = 1;
    GM_EACH_LANE (lane, lanes) {
        uint32_t bytes = gm_texel_bytes(made->textures[lane]);
        const gm_texel_set *set = &made->sets[lane];
        if (set->count > 1)
            most = GM_MAX(most, bytes / GM_BANK_BYTES);
        for (const gm_texel *texel = set->texels; texel < set->texels + set->count; texel++)
            for (uint32_t at = 0; at < bytes; at += GM_BANK_BYTES) {
                uint64_t word = ((uint64_t)texel->at[0] * bytes + at) / GM_BANK_BYTES;
                uint32_t *bank = &in_bank[word % (is_linear ? LINEAR_BANKS : IMAGE_BANKS)];
                *bank += add_word(&words, word);
                most = GM_MAX(most, *bank);
                add_word(&pieces, word / IMAGE_BANKS);
            }
    }
    return made->inst->mode >= GM_SURFACE_LOAD ? GM_MAX(most, pieces.count) : most;
}

static void count_wavefronts(gm_pattern *pattern, const fetch *made) {
    const gm_texture *texture = made->textures[__builtin_ctz(made->mask)];
    bool is_linear = texture->memory == GM_TEXTURE_LINEAR;
    uint32_t group = is_linear || made->inst->mode >= GM_SURFACE_LOAD ? 8 : 4;
    for (uint32_t first = 0; first < GM_WARP_SIZE; first += group) {
        uint32_t lanes = made->mask & ((1U << group) - 1) << first;
        pattern->wavefronts += lanes ? group_wavefronts(made, lanes, is_linear) : 0;
    }
    pattern->bank_cycles = pattern->ideal_wavefronts = pattern->wavefronts;
}

static void add_texel(gm_executor *executor, gm_pattern *pattern, uint64_t offset, uint32_t bytes) {
    bool is_first = !executor->lines.count;
    if (is_first || (int64_t)offset < (int64_t)pattern->lowest)
        pattern->lowest = offset;
    if (is_first || (int64_t)(offset + bytes - 1) > (int64_t)pattern->highest)
        pattern->highest = offset + bytes - 1;
    int64_t line = (int64_t)(offset - offset % GM_LINE_BYTES) / GM_LINE_BYTES;
    gm_line_of(executor, (uint64_t)line)->byte_masks[offset / GM_SECTOR_BYTES % GM_LINE_SECTORS] |=
        (uint32_t)(((UINT64_C(1) << bytes) - 1) << offset % GM_SECTOR_BYTES);
}

/* NULL where every texel lies in a border. */
static const gm_pattern *find_pattern(gm_executor *executor, const fetch *made, uint64_t *line) {
    uint64_t offsets[GM_WARP_SIZE][GM_COUNT(made->sets->texels)];
    uint64_t key = gm_hash((uint64_t)made->mask << 32 | made->inst->number);
    *line = 0;
    GM_EACH_LANE (lane, made->mask)
        for (uint32_t i = 0; i < made->sets[lane].count; i++) {
            const gm_texture *texture = made->textures[lane];
            uint64_t address = start_of(executor, texture) +
                               gm_tiled_offset(texture, made->sets[lane].texels[i].at);
            *line = *line ? *line : address / GM_LINE_BYTES;
            offsets[lane][i] = address - *line * GM_LINE_BYTES;
            key = gm_hash(key + offsets[lane][i]) + lane;
        }
    if (!*line)
        return NULL;
    const gm_texture *first = made->textures[__builtin_ctz(made->mask)];
    key += gm_hash((uint64_t)(first - executor->graph->launch->textures.items) + 1);
    const gm_pattern *known = gm_recall_pattern(executor, key);
    if (known)
        return known;
    gm_pattern head = {.space = GM_SPACE_GLOBAL, .lanes = __builtin_popcount(made->mask)};
    gm_start_lines(executor);
    GM_EACH_LANE (lane, made->mask) {
        uint32_t bytes = bytes_per_lane(made->inst, made->textures[lane]);
        head.requested_bytes += bytes;
        for (uint32_t i = 0; i < made->sets[lane].count; i++)
            add_texel(executor, &head, offsets[lane][i], bytes);
    }
    gm_pattern *pattern = gm_with_lines(executor, &head);
    if (first->memory == GM_TEXTURE_ARRAY) /* the best that a row can do is half of each sector */
        pattern->ideal_sectors = GM_MIN(2 * pattern->ideal_sectors, pattern->sectors);
    pattern->atomic_passes = made->inst->mode == GM_SURFACE_REDUCE ? pattern->sectors : 0;
    count_wavefronts(pattern, made);
    return gm_keep_pattern(executor, key, pattern);
}

static uint64_t channel_bits(gm_executor *executor, const gm_texture *texture,
                             const gm_texel *texel, uint32_t channel) {
    uint32_t bytes = gm_type_bytes(texture->type);
    return gm_read_memory(executor,
                          start_of(executor, texture) + gm_texel_offset(texture, texel->at) +
                              (uint64_t)channel * bytes,
                          bytes);
}

static double channel_value(const gm_texture *texture, uint64_t bits) {
    if (gm_types[texture->type].is_float)
        return gm_float_value(bits, texture->type);
    double largest = (double)(gm_type_mask(texture->type) >> gm_types[texture->type].is_signed);
    return fmax((double)(int64_t)gm_extend(bits, texture->type) / largest, -1);
}

/* A gather gives its corners anticlockwise, from the lower left. */
static uint64_t fetched(gm_executor *executor, const fetch *made, uint32_t lane, uint32_t result) {
    static const uint8_t gathered[] = {2, 3, 1, 0};
    const gm_texture *texture = made->textures[lane];
    const gm_texel_set *set = &made->sets[lane];
    const gm_inst *inst = made->inst;
    bool gathers = inst->mode == GM_TEXTURE_GATHER;
    double sum = 0;
    for (const gm_texel *texel = set->texels; texel < set->texels + set->count; texel++) {
        if (inst->mode == GM_SURFACE_LOAD)
            return gm_read_memory(executor,
                                  start_of(executor, texture) +
                                      gm_texel_offset(texture, texel->at) +
                                      (uint64_t)result * gm_type_bytes(inst->type),
                                  gm_type_bytes(inst->type));
        if (gathers ? texel->corner != gathered[result % 4] : result >= texture->channels)
            continue;
        uint64_t bits = channel_bits(executor, texture, texel, gathers ? 0 : result);
        if (!gm_types[texture->type].is_float && !texture->reads_floats)
            return (uint32_t)gm_extend(bits, texture->type);
        sum += (gathers ? 1 : texel->weight) * channel_value(texture, bits);
    }
    return gm_float_bits(sum, inst->type == GM_F16 ? GM_F16 : GM_F32, GM_ROUND_NEAREST);
}

static void store(gm_executor *executor, const gm_warp *warp, const fetch *made, uint32_t lane) {
    const gm_inst *inst = made->inst;
    const gm_texture *texture = made->textures[lane];
    uint32_t bytes = GM_MAX(gm_type_bytes(inst->type), 1);
    for (uint32_t i = FIRST_ELEMENT; made->sets[lane].count && i < inst->source_count; i++) {
        uint64_t address = start_of(executor, texture) +
                           gm_texel_offset(texture, made->sets[lane].texels->at) +
                           (uint64_t)(i - FIRST_ELEMENT) * bytes,
                 value = gm_lane(gm_register(executor, warp, inst->sources[i]), lane);
        if (inst->mode == GM_SURFACE_REDUCE)
            value = gm_atomic_result(inst->reduction, inst->type,
                                     gm_read_memory(executor, address, bytes), value, 0);
        gm_write_memory(executor, address, bytes, value);
    }
}

static void move_values(gm_executor *executor, gm_warp *warp, const fetch *made) {
    const gm_inst *inst = made->inst;
    GM_EACH_LANE (lane, gm_writes_global(inst) ? made->mask : 0)
        store(executor, warp, made, lane);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        gm_lanes value = {0};
        GM_EACH_LANE (lane, executor->plan->values[inst->results[i]].slot ? made->mask : 0)
            value.lane[lane] = fetched(executor, made, lane, i);
        gm_set_result(executor, warp, inst, i, &value);
    }
}

static void tell_extent(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask) {
    gm_lanes value = {0};
    GM_EACH_LANE (lane, mask) {
        const gm_texture *texture = texture_of(
            executor, gm_lane(gm_register(executor, warp, step->inst->sources[0]), lane));
        if (texture)
            value.lane[lane] = texture->extents[GM_MIN(step->inst->rank, 2)];
        else
            gm_note_undescribed(executor, step);
    }
    gm_set_result(executor, warp, step->inst, 0, &value);
}

void gm_run_texture(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask) {
    const gm_inst *inst = step->inst;
    bool is_counted = step->site != GM_NO_SITE && !gm_is_silent(executor, warp);
    if (inst->mode == GM_TEXTURE_EXTENT)
        tell_extent(executor, warp, step, mask);
    if (inst->mode == GM_TEXTURE_EXTENT || (!is_counted && !step->computes))
        return;
    fetch made;
    made.inst = inst;
    made.mask = 0;
    GM_EACH_LANE (lane, mask) {
        uint64_t operands[FIRST_ELEMENT];
        for (uint32_t i = 0; i < FIRST_ELEMENT; i++)
            operands[i] = gm_lane(gm_register(executor, warp, inst->sources[i]), lane);
        made.textures[lane] = texture_of(executor, operands[0]);
        if (!made.textures[lane])
            continue;
        made.mask |= 1U << lane;
        if (is_counted && inst->mode >= GM_SURFACE_LOAD)
            gm_check_surface(executor, warp, inst, lane, (int32_t)operands[1]);
        gm_find_texels(made.textures[lane], inst, operands + 1, &made.sets[lane]);
    }
    executor->notes.work += 4 * GM_SLOW_STEP;
    if (made.mask != mask)
        gm_note_undescribed(executor, step);
    if (step->computes)
        move_values(executor, warp, &made);
    gm_request request = {.site = step->site, .weight = (float)warp->weight};
    request.pattern = is_counted ? find_pattern(executor, &made, &request.line) : NULL;
    if (request.pattern) {
        request.kind = GM_REQUEST_ACCESS;
        gm_count_pattern(&executor->run.tally->sites[step->site], request.pattern, warp->weight);
        executor->notes.site_spaces[step->site] = GM_SPACE_GLOBAL;
        gm_note_region(&executor->notes, step->site,
                       region_of(executor, made.textures[__builtin_ctz(made.mask)]));
    }
    gm_record_request(executor, warp, request);
}
