/* A launch does not say whether an object is a texture or a surface, but the driver must be told.
 * It follows from the instructions: where a kernel has both kinds, each handle that a surface
 * instruction takes is followed back, through moves, to the parameter that it was loaded from. */
#include "src/commands/card/job.h"

static bool uses_surface(const gm_inst *inst) {
    return inst->op == GM_OP_TEXTURE && inst->mode >= GM_SURFACE_LOAD &&
           inst->mode <= GM_SURFACE_REDUCE;
}

static bool uses_texture(const gm_inst *inst) {
    return inst->op == GM_OP_TEXTURE && inst->mode < GM_SURFACE_LOAD;
}

/* The one instruction, other than a move, that makes the first source of `user`; or NULL. */
static const gm_inst *origin_of(const gm_inst *const *makers, const gm_inst *user) {
    const gm_inst *maker = makers[user->sources[0]];
    while (maker && maker < user && maker->op == GM_OP_MOV) {
        user = maker;
        maker = makers[user->sources[0]];
    }
    return maker && maker < user ? maker : NULL;
}

/* By register; NULL for one that is assigned twice. */
static const gm_inst **find_makers(gm_task *task, const gm_program *program) {
    const gm_inst **makers = GM_NEW(task, const gm_inst *, program->values.count);
    bool *is_assigned = GM_NEW(task, bool, program->values.count);
    GM_EACH (const gm_inst, inst, program->insts) {
        for (uint32_t i = 0; i < inst->result_count; i++) {
            makers[inst->results[i]] = is_assigned[inst->results[i]] ? NULL : inst;
            is_assigned[inst->results[i]] = true;
        }
    }
    return makers;
}

static bool is_loaded_from(const gm_program *program, const gm_inst *load, const gm_inst *address,
                           gm_location location) {
    uint32_t index = location.holder == GM_HELD_IN_SYMBOL ? address->variable : 0;
    bool is_parameter = program->variables.items[address->variable - 1].space == GM_SPACE_PARAM;
    for (uint32_t i = 0; is_parameter && i + 1 < address->variable; i++)
        index += program->variables.items[i].space == GM_SPACE_PARAM;
    return location.holder == (is_parameter ? GM_HELD_IN_ARGUMENT : GM_HELD_IN_SYMBOL) &&
           location.index == index && location.at == (uint64_t)(load->offset + address->offset);
}

bool gm_is_surface(gm_task *task, const gm_program *program, const gm_texture *texture) {
    bool has_surfaces = false, has_textures = false;
    GM_EACH (const gm_inst, inst, program->insts) {
        has_surfaces |= uses_surface(inst);
        has_textures |= uses_texture(inst);
    }
    if (texture->memory != GM_TEXTURE_ARRAY || !has_surfaces || !has_textures)
        return texture->memory == GM_TEXTURE_ARRAY && has_surfaces;
    const gm_inst **makers = find_makers(task, program);
    GM_EACH (const gm_inst, inst, program->insts) {
        if (!uses_surface(inst))
            continue;
        const gm_inst *load = origin_of(makers, inst);
        bool is_load = load && load->op == GM_OP_LOAD && load->result_count == 1;
        const gm_inst *address = is_load ? origin_of(makers, load) : NULL;
        if (!address || address->op != GM_OP_ADDRESS)
            gm_fail_hint(
                task, inst->place, "pass the surface as a parameter of its own",
                "the kernel has textures too, and which object is this surface cannot be told");
        if (is_loaded_from(program, load, address, texture->location))
            return true;
    }
    return false;
}
