#include "model/ir/layout.h"
#include "model/ir/tensor_map.h"
#include "model/ir/thresholds.h"

#include <string.h>

enum { DYNAMIC_SMEM_ALIGN = 16 };

static const gm_space windows[] = {GM_SPACE_SHARED, GM_SPACE_LOCAL, GM_SPACE_CONSTANT,
                                   GM_SPACE_PARAM};

uint64_t gm_window_start(gm_space space) {
    for (uint64_t i = 1; i < GM_COUNT(windows); i++)
        if (windows[i] == space)
            return i << GM_WINDOW_BITS;
    return GM_SHARED_START;
}

gm_space gm_space_of(uint64_t address) {
    uint64_t window = address >> GM_WINDOW_BITS;
    return window < GM_COUNT(windows) ? windows[window] : GM_SPACE_GLOBAL;
}

uint32_t gm_region_of(const gm_layout *layout, uint64_t address) {
    gm_space space = gm_space_of(address);
    if (space == GM_SPACE_GLOBAL) {
        uint64_t nearest = ((address >> (GM_GLOBAL_WINDOW_BITS - 1)) + 1) / 2;
        bool exists = nearest <= layout->region_count && layout->regions[nearest].space == space &&
                      !layout->regions[nearest].alias_of;
        return exists ? (uint32_t)nearest : 0;
    }
    for (uint32_t i = 1; i <= layout->region_count; i++)
        if (address - layout->regions[i].start < layout->regions[i].bytes)
            return i;
    return 0;
}

uint64_t gm_read_parameter(const gm_layout *layout, uint64_t address, uint32_t bytes) {
    uint64_t start = gm_window_start(GM_SPACE_PARAM);
    gm_fill contents = {GM_FILL_BYTES, GM_U8, .bytes = layout->parameters,
                        .size = layout->end[GM_SPACE_PARAM] - start};
    return address - start < contents.size ? gm_fill_read(&contents, address - start, bytes) : 0;
}

static void place_in_window(gm_task *task, gm_layout *layout, gm_region *region, uint64_t align) {
    uint64_t *end = &layout->end[region->space];
    uint64_t room =
        region->space == GM_SPACE_PARAM ? GM_MAX_PARAMETER_BYTES : 1U << (GM_WINDOW_BITS - 1);
    region->start = GM_ALIGN_UP(*end, align);
    *end = region->start + region->bytes;
    if (region->bytes > room || *end - gm_window_start(region->space) > room)
        gm_fail(task, region->variable->place, "'%s' is far too large for %s memory", region->name,
                gm_space_name(region->space));
}

static void place_variables(gm_task *task, gm_layout *layout, const gm_program *program) {
    for (uint32_t i = 1; i <= program->variables.count; i++) {
        const gm_variable *variable = &program->variables.items[i - 1];
        gm_region *region = &layout->regions[i];
        *region = (gm_region){.name = variable->name,
                              .space = variable->space,
                              .start = (uint64_t)i << GM_GLOBAL_WINDOW_BITS,
                              .bytes = variable->bytes,
                              .fill = variable->fill,
                              .is_restrict = variable->is_restrict,
                              .is_unsized = variable->space == GM_SPACE_GLOBAL && !variable->bytes,
                              .variable = variable};
        if (variable->space != GM_SPACE_GLOBAL && !variable->is_dynamic)
            place_in_window(task, layout, region, GM_MAX(variable->align, 1));
    }
    layout->static_smem = layout->end[GM_SPACE_SHARED] - GM_SHARED_START;
}

/* Every dynamic array names the same bytes, after the static ones. */
static void place_dynamic_smem(gm_layout *layout, uint32_t bytes) {
    uint64_t align = DYNAMIC_SMEM_ALIGN, *end = &layout->end[GM_SPACE_SHARED];
    for (uint32_t i = 1; i <= layout->region_count; i++)
        if (layout->regions[i].variable && layout->regions[i].variable->is_dynamic)
            align = GM_MAX(align, layout->regions[i].variable->align);
    uint64_t start = GM_ALIGN_UP(*end, align);
    for (uint32_t i = 1; i <= layout->region_count; i++)
        if (layout->regions[i].variable && layout->regions[i].variable->is_dynamic) {
            layout->regions[i].start = start;
            layout->regions[i].bytes = bytes;
        }
    if (bytes)
        *end = start + bytes;
}

static void place_buffers(gm_layout *layout, const gm_launch *launch) {
    GM_EACH (const gm_buffer, buffer, launch->buffers) {
        uint64_t number = ++layout->region_count;
        layout->regions[number] = (gm_region){.name = buffer->name,
                                              .space = GM_SPACE_GLOBAL,
                                              .start = number << GM_GLOBAL_WINDOW_BITS,
                                              .bytes = buffer->bytes,
                                              .fill = buffer->fill,
                                              .is_unsized = buffer->is_unsized};
    }
}

static uint8_t *bytes_of(const gm_layout *layout, const gm_region *parameter) {
    return layout->parameters + (parameter->start - gm_window_start(GM_SPACE_PARAM));
}

static uint32_t add_alias(gm_layout *layout, uint32_t buffer) {
    gm_region *alias = &layout->regions[++layout->region_count];
    *alias = layout->regions[buffer];
    alias->alias_of = buffer;
    return layout->region_count;
}

static void pass_arguments(gm_task *task, gm_layout *layout, const gm_launch *launch,
                           uint32_t variable_count) {
    const gm_region **parameters = GM_NEW(task, const gm_region *, variable_count);
    for (uint32_t i = 1, position = 0; i <= variable_count; i++) {
        const gm_region *parameter = &layout->regions[i];
        if (parameter->space != GM_SPACE_PARAM)
            continue;
        if (launch->arguments && launch->arguments[position])
            memcpy(bytes_of(layout, parameter), launch->arguments[position], parameter->bytes);
        parameters[position++] = parameter;
    }
    bool *has_pointer = GM_NEW(task, bool, launch->buffers.count);
    GM_EACH (const gm_pointer, pointer, launch->pointers) {
        const gm_region *parameter = parameters[pointer->parameter];
        uint32_t buffer = variable_count + 1 + pointer->buffer;
        uint32_t region = has_pointer[pointer->buffer] ? add_alias(layout, buffer) : buffer;
        has_pointer[pointer->buffer] = true;
        layout->regions[region].is_restrict = parameter->is_restrict;
        *gm_map_at(task, &layout->pointers, parameter->start + pointer->at) = region;
        uint64_t address = layout->regions[region].start + pointer->offset;
        for (size_t i = 0; i < sizeof address; i++)
            bytes_of(layout, parameter)[pointer->at + i] = (uint8_t)(address >> 8 * i);
    }
}

static const gm_region *holder_of(const gm_layout *layout, const gm_program *program,
                                  gm_location location) {
    if (location.holder != GM_HELD_IN_ARGUMENT)
        return &layout->regions[location.holder == GM_HELD_IN_BUFFER
                                    ? gm_buffer_region(program, location.index)
                                    : location.index];
    const gm_region *region = layout->regions;
    for (uint32_t seen = 0; seen <= location.index;)
        seen += (++region)->space == GM_SPACE_PARAM;
    return region;
}

static void put_word(gm_task *task, gm_layout *layout, const gm_program *program,
                     gm_location location, uint64_t word) {
    const gm_region *holder = holder_of(layout, program, location);
    if (holder->space != GM_SPACE_PARAM)
        *gm_map_at(task, &layout->objects, holder->start + location.at) = word;
    for (size_t i = 0; holder->space == GM_SPACE_PARAM && i < sizeof word; i++)
        if (location.at + i < holder->bytes)
            bytes_of(layout, holder)[location.at + i] = (uint8_t)(word >> 8 * i);
}

static void place_objects(gm_task *task, gm_layout *layout, const gm_program *program,
                          const gm_launch *launch) {
    const gm_region *buffers = &layout->regions[gm_buffer_region(program, 0)];
    GM_EACH (const gm_stored_pointer, pointer, launch->stored_pointers)
        put_word(task, layout, program, pointer->location,
                 buffers[pointer->buffer].start + pointer->offset);
    for (size_t i = 0; i < launch->textures.count; i++)
        put_word(task, layout, program, launch->textures.items[i].location,
                 GM_FIRST_TEXTURE_HANDLE + i);
    GM_EACH (const gm_tensor_map, map, launch->tensor_maps) {
        uint8_t bytes[GM_TENSOR_MAP_BYTES] = {0};
        gm_pack_tensor_map(map, buffers[map->buffer].start + map->offset, bytes);
        gm_fill contents = {GM_FILL_BYTES, GM_U8, .bytes = bytes, .size = sizeof bytes};
        gm_location location = map->location;
        for (size_t at = 0; at < sizeof bytes; at += sizeof(uint64_t)) {
            location.at = map->location.at + at;
            put_word(task, layout, program, location,
                     gm_fill_read(&contents, at, sizeof(uint64_t)));
        }
    }
}

gm_layout gm_lay_out(gm_task *task, const gm_program *program, const gm_launch *launch) {
    gm_layout layout = {.region_count = program->variables.count};
    layout.regions = GM_NEW(
        task, gm_region, layout.region_count + launch->buffers.count + launch->pointers.count + 1);
    for (size_t i = 0; i < GM_COUNT(windows); i++)
        layout.end[windows[i]] = gm_window_start(windows[i]);
    place_variables(task, &layout, program);
    place_dynamic_smem(&layout, launch->dynamic_smem);
    place_buffers(&layout, launch);
    GM_EACH (const gm_symbol_fill, symbol, launch->symbols)
        layout.regions[symbol->variable].fill = symbol->fill;
    layout.parameters =
        GM_NEW(task, uint8_t, layout.end[GM_SPACE_PARAM] - gm_window_start(GM_SPACE_PARAM));
    pass_arguments(task, &layout, launch, program->variables.count);
    place_objects(task, &layout, program, launch);
    return layout;
}
