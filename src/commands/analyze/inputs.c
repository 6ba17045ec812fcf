/* What a launch was given, so that two results can be seen to be alike. */
#include "src/commands/analyze/sections.h"

#include "model/analysis/caveats.h"
#include "model/base/text.h"
#include "model/ir/arithmetic/arithmetic.h"
#include "src/input/kernel/descriptors.h"
#include "src/input/toolkit/compile_commands.h"

#include <math.h>

static gm_node put_input(gm_node list, const char *kind, const char *name, const char *value) {
    gm_node node = gm_put_object(list, NULL);
    gm_put_text(node, "kind", kind);
    gm_put_text(node, "name", name);
    gm_put_text(node, "value", value);
    return node;
}

static const char *digest_of(gm_task *task, const uint8_t *bytes, size_t size) {
    return gm_format(task, "bytes with the hash %016llx",
                     (unsigned long long)gm_hash_bytes(bytes, size));
}

static const char *value_of(gm_task *task, gm_type type, const uint8_t *bytes, size_t size) {
    uint64_t bits = 0;
    if (size > sizeof bits)
        return digest_of(task, bytes, size);
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    if (gm_types[type].is_float && !gm_types[type].half && gm_type_bytes(type) == size)
        return gm_format(task, "%.9g", gm_float_value(bits, type));
    /* PTX keeps no sign, so every reader's integers are shown with one. */
    return gm_format(task, "%lld",
                     (long long)gm_extend(bits, size == sizeof(int32_t) ? GM_S32 : GM_S64));
}

/* Data is known by its bytes, as a file may move or be written anew. */
static void put_memory(gm_node list, const char *kind, const char *name, double bytes,
                       const gm_fill *fill, gm_type type) {
    gm_node node =
        put_input(list, kind, name,
                  fill->kind == GM_FILL_BYTES ? value_of(list.task, type, fill->bytes, fill->size)
                                              : gm_fill_words(fill));
    gm_put_count(node, "elements", type ? floor(bytes / gm_type_bytes(type)) : NAN);
}

static bool is_whole_argument(gm_location location, uint32_t position, bool has_its_size) {
    return has_its_size && location.holder == GM_HELD_IN_ARGUMENT && location.index == position;
}

/* Its bytes, and where it points in named buffers. Empty for a pointer to a buffer of its own. */
static const char *argument_text(gm_task *task, const gm_launch *launch, uint32_t position,
                                 const gm_variable *parameter) {
    gm_text text = {task};
    bool has_numbers = true;
    GM_EACH (const gm_pointer, pointer, launch->pointers) {
        const gm_buffer *buffer = &launch->buffers.items[pointer->buffer];
        if (pointer->parameter != position)
            continue;
        has_numbers = parameter->bytes != sizeof(uint64_t);
        if (buffer->is_named)
            gm_print(&text, "byte %llu of %s%s", (unsigned long long)pointer->offset, buffer->name,
                     has_numbers ? ", " : "");
    }
    GM_EACH (const gm_tensor_map, map, launch->tensor_maps)
        has_numbers &=
            !is_whole_argument(map->location, position, parameter->bytes == GM_TENSOR_MAP_BYTES);
    GM_EACH (const gm_texture, texture, launch->textures)
        has_numbers &= !is_whole_argument(texture->location, position,
                                          parameter->bytes == GM_TEXTURE_HANDLE_BYTES);
    if (has_numbers)
        gm_print(&text, "%s",
                 value_of(task, parameter->type, launch->arguments[position], parameter->bytes));
    return gm_text_string(&text);
}

static const char *holder_name(gm_task *task, const gm_bound_kernel *bound, gm_location location) {
    const char *name = location.holder == GM_HELD_IN_ARGUMENT
                           ? gm_format(task, "argument %u", location.index + 1)
                       : location.holder == GM_HELD_IN_SYMBOL
                           ? bound->program->variables.items[location.index - 1].name
                           : bound->launch.buffers.items[location.index].name;
    return location.at ? gm_format(task, "%s@%llu", name, (unsigned long long)location.at) : name;
}

static const char *pointer_text(gm_task *task, const gm_launch *launch, uint32_t buffer,
                                uint64_t offset) {
    const char *name = launch->buffers.items[buffer].name;
    return offset ? gm_format(task, "(u8*)%s+%llu", name, (unsigned long long)offset) : name;
}

static void put_objects(gm_node list, const gm_bound_kernel *bound) {
    gm_task *task = list.task;
    const gm_launch *launch = &bound->launch;
    GM_EACH (const gm_tensor_map, map, launch->tensor_maps)
        put_input(
            list, "tensor_map", holder_name(task, bound, map->location),
            gm_spell_tensor_map(task, pointer_text(task, launch, map->buffer, map->offset), map));
    GM_EACH (const gm_texture, texture, launch->textures)
        put_input(list, "texture", holder_name(task, bound, texture->location),
                  gm_spell_texture(
                      task, pointer_text(task, launch, texture->buffer, texture->offset), texture));
    GM_EACH (const gm_stored_pointer, pointer, launch->stored_pointers)
        put_input(list, "pointer", holder_name(task, bound, pointer->location),
                  pointer_text(task, launch, pointer->buffer, pointer->offset));
}

void gm_put_inputs(gm_node root, const gm_bound_kernel *bound) {
    const gm_launch *launch = &bound->launch;
    gm_node list = gm_put_list(root, "inputs");
    uint32_t position = 0, number = 0;
    GM_EACH (const gm_variable, variable, bound->program->variables) {
        number++;
        if (variable->space == GM_SPACE_PARAM) {
            const char *value = launch->arguments && launch->arguments[position]
                                    ? argument_text(root.task, launch, position, variable)
                                    : "";
            if (*value)
                gm_put_count(put_input(list, "scalar", NULL, value), "argument", position + 1);
            position++;
        } else if (variable->space == GM_SPACE_GLOBAL || variable->space == GM_SPACE_CONSTANT) {
            const gm_fill *fill = &variable->fill;
            GM_EACH (const gm_symbol_fill, symbol, launch->symbols)
                if (symbol->variable == number)
                    fill = &symbol->fill;
            if (fill != &variable->fill || fill->kind != GM_FILL_BYTES || fill->is_given)
                put_memory(list, bound->reader == GM_READER_SKETCH ? "buffer" : "symbol",
                           variable->name, variable->bytes ? (double)variable->bytes : NAN, fill,
                           variable->type);
        }
    }
    GM_EACH (const gm_buffer, buffer, launch->buffers)
        put_memory(list, "buffer", buffer->name, buffer->is_unsized ? NAN : (double)buffer->bytes,
                   &buffer->fill, buffer->fill.type);
    put_objects(list, bound);
}

static void put_flags(gm_node list, gm_words defines, gm_words flags) {
    GM_EACH (const char *const, define, defines)
        gm_put_text(list, NULL, gm_format(list.task, "-D%s", *define));
    GM_EACH (const char *const, flag, flags)
        gm_put_text(list, NULL, *flag);
}

void gm_put_compiler_flags(gm_node root, const gm_kernel *kernel) {
    gm_node list = gm_put_list(root, "compiler_flags");
    const gm_code_flags *recorded =
        kernel->recorded ? &kernel->recorded->code : &(gm_code_flags){0};
    put_flags(list, recorded->defines, recorded->flags);
    put_flags(list, kernel->defines, kernel->compiler_flags);
}
