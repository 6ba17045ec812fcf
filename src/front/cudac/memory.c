/* Loads and stores. As in nvcc, an aggregate moves in pieces as wide as its alignment. */
#include "src/front/cudac/reader.h"

enum { MAX_SCALARS = 1 << 17, MAX_ACCESS_BYTES = 16, MAX_ELEMENTS = 4 };

/* The scalars that one access moves. */
typedef struct piece {
    const gm_c_leaf *leaves;
    size_t leaf_count;
    uint64_t offset;
    gm_type element;
    uint32_t element_count;
    bool is_packed; /* the elements are words, which hold the scalars side by side */
} piece;

static size_t checked_count(gm_c_reader *reader, const gm_c_type *type) {
    uint64_t count = gm_c_scalar_count(type);
    if (count > MAX_SCALARS)
        GM_C_FAIL(reader, "use a loop", "this copies or initialises more than %d numbers at once",
                  MAX_SCALARS);
    gm_c_spend(&reader->parser, reader->builder.place, count / 4);
    return (size_t)count;
}

gm_value *gm_c_new_parts(gm_c_reader *reader, const gm_c_type *type) {
    return GM_NEW(reader->task, gm_value, checked_count(reader, type) + 1);
}

static gm_type word_type(uint64_t bytes) {
    return bytes == 1 ? GM_U8 : bytes == 2 ? GM_U16 : bytes == 4 ? GM_U32 : GM_U64;
}

static gm_c_leaf *add_leaves(const gm_c_type *type, uint64_t offset, gm_c_leaf *out) {
    const gm_c_record *record = type->record;
    if (!gm_c_scalar_count(type))
        return out;
    if (type->kind == GM_C_ARRAY) {
        for (uint64_t i = 0, bytes = gm_c_bytes(type->target); i < type->length; i++)
            out = add_leaves(type->target, offset + i * bytes, out);
    } else if (!record) {
        *out++ = (gm_c_leaf){type->scalar, offset};
    } else if (record->is_union) {
        for (uint64_t i = 0, bytes = record->bytes / record->scalar_count; i < record->scalar_count;
             i++)
            *out++ = (gm_c_leaf){word_type(bytes), offset + i * bytes};
    } else {
        GM_EACH (const gm_c_field, field, record->fields)
            out = add_leaves(field->type, offset + field->offset, out);
    }
    return out;
}

const gm_c_leaf *gm_c_leaves(gm_c_reader *reader, const gm_c_type *type) {
    gm_c_leaf *leaves = GM_NEW(reader->task, gm_c_leaf, checked_count(reader, type) + 1);
    add_leaves(type, 0, leaves);
    return leaves;
}

static gm_type stored_type(gm_type type) {
    return type == GM_PRED ? GM_U8 : type;
}

/* How many scalars of one size lie side by side from here to at most `end`. A half2 stands alone:
 * CUDA's header gives it a copy constructor, which nvcc does not merge with the next. */
static size_t run_length(const gm_c_leaf *leaves, uint64_t end) {
    uint32_t bytes = gm_type_bytes(leaves->type);
    size_t count = 1;
    while (!gm_types[leaves->type].half && !gm_types[leaves[count].type].half &&
           gm_type_bytes(leaves[count].type) == bytes &&
           leaves[count].offset == leaves->offset + count * bytes && leaves[count].offset < end)
        count++;
    return count;
}

/* `leaves` ends in one of type void. Padding after the last of them moves too. */
static piece first_piece(const gm_c_leaf *leaves, uint32_t width) {
    uint32_t bytes = gm_type_bytes(leaves->type);
    while (leaves->offset % width)
        width /= 2;
    size_t count = run_length(leaves, leaves->offset + width);
    while (width / 2 >= count * bytes || (width > count * bytes && leaves[count].type))
        width /= 2;
    piece next = {.leaves = leaves,
                  .leaf_count = GM_MIN(count, width / bytes),
                  .offset = leaves->offset,
                  .element = stored_type(leaves->type),
                  .element_count = width / bytes,
                  .is_packed = width / bytes > MAX_ELEMENTS};
    if (next.is_packed) {
        next.element = GM_U32;
        next.element_count = width / 4;
    }
    return next;
}

static void check_subscripts(gm_c_reader *reader, const gm_c_subscript *subscript, gm_inst access) {
    if (!subscript)
        return;
    check_subscripts(reader, subscript->outer, access);
    const uint64_t *known = gm_c_known(reader, subscript->index);
    if (!known || *known >= subscript->length)
        gm_c_emit(reader,
                  (gm_inst){GM_OP_CHECK_INDEX, GM_S64, .mode = subscript->dimension,
                            GM_SOURCES(subscript->index, gm_c_bits(reader, subscript->length)),
                            .variable = subscript->variable, .place = access.place,
                            .text = access.text});
}

gm_inst gm_c_access(gm_c_reader *reader, gm_op op, gm_c_value memory) {
    gm_inst inst = {op, .space = memory.origin.space, .offset = memory.offset,
                    .text = gm_c_node_text(reader, memory.node)};
    if (op != GM_OP_LOAD && inst.space == GM_SPACE_CONSTANT)
        GM_C_FAIL(reader, NULL, "a kernel cannot write to constant memory");
    if (inst.text)
        inst.place = memory.node->first->place;
    if (gm_c_innermost(memory.type)->qualifiers & GM_C_VOLATILE)
        inst.flags = GM_VOLATILE;
    else if (op == GM_OP_LOAD && memory.origin.is_read_only)
        inst.flags = GM_READ_ONLY;
    check_subscripts(reader, memory.subscripts, inst);
    return inst;
}

static uint32_t access_width(const gm_c_type *type) {
    uint32_t align = gm_c_align(type);
    return GM_MIN(align, MAX_ACCESS_BYTES);
}

/* Which element holds a packed scalar, and how far up. */
static gm_value position(gm_c_reader *reader, const piece *in, size_t leaf, size_t *element) {
    uint64_t offset = in->leaves[leaf].offset - in->offset, bytes = gm_type_bytes(in->element);
    *element = offset / bytes;
    return gm_c_bits(reader, offset % bytes * 8);
}

/* As through nvcc, half of a word is free to take out or put in, and a byte is not.
 */
static uint32_t packing_flags(const gm_c_leaf *leaf) {
    return gm_type_bytes(leaf->type) == 1 ? 0 : GM_FREE;
}

static gm_value spell(gm_c_reader *reader, gm_op op, uint32_t flags, gm_value a, gm_value b) {
    return gm_c_compute(reader, (gm_inst){op, GM_U32, .flags = flags, GM_SOURCES(a, b)});
}

static gm_value resized(gm_c_reader *reader, gm_value bits, gm_type from, gm_type to) {
    return gm_c_compute(reader, (gm_inst){GM_OP_CVT, to, from, .flags = GM_FREE, GM_SOURCES(bits)});
}

static gm_value unpacked(gm_c_reader *reader, const piece *in, size_t leaf,
                         const gm_value *elements) {
    size_t element;
    gm_value shift = position(reader, in, leaf, &element);
    return resized(reader,
                   spell(reader, GM_OP_SHR, packing_flags(in->leaves), elements[element], shift),
                   in->element, word_type(gm_type_bytes(in->leaves[leaf].type)));
}

static void pack(gm_c_reader *reader, const piece *in, size_t leaf, gm_value bits,
                 gm_value *elements) {
    size_t element;
    gm_value shift = position(reader, in, leaf, &element);
    bits = resized(reader, bits, word_type(gm_type_bytes(in->leaves[leaf].type)), in->element);
    elements[element] = spell(reader, GM_OP_OR, packing_flags(in->leaves), elements[element],
                              spell(reader, GM_OP_SHL, GM_FREE, bits, shift));
}

static void aim(gm_inst *access, gm_c_value memory, const piece *at) {
    access->offset = memory.offset + (int64_t)at->offset;
    access->bytes = gm_types[at->element].half ? 0 : GM_MIN(memory.align, MAX_ACCESS_BYTES);
    access->mode = access->bytes ? (uint32_t)(access->offset % access->bytes) : 0;
}

void gm_c_load(gm_c_reader *reader, gm_c_value memory, uint32_t flags, gm_value *parts) {
    gm_inst inst = gm_c_access(reader, GM_OP_LOAD, memory);
    gm_value elements[MAX_ELEMENTS] = {0};
    inst.flags |= flags;
    inst.results = elements;
    inst.sources = &memory.bits;
    inst.source_count = 1;
    for (const gm_c_leaf *leaf = gm_c_leaves(reader, memory.type); leaf->type;) {
        piece next = first_piece(leaf, access_width(memory.type));
        for (uint32_t i = 0; i < next.element_count; i++)
            elements[i] = gm_new_register(&reader->builder);
        inst.type = next.element;
        inst.result_count = next.element_count;
        aim(&inst, memory, &next);
        gm_c_emit(reader, inst);
        for (size_t i = 0; i < next.leaf_count; i++, leaf++) {
            gm_value bits = next.is_packed ? unpacked(reader, &next, i, elements) : elements[i];
            *parts++ = gm_c_convert_bits(reader, bits, stored_type(leaf->type), leaf->type);
        }
    }
}

void gm_c_store(gm_c_reader *reader, gm_c_value memory, const gm_value *parts) {
    gm_inst inst = gm_c_access(reader, GM_OP_STORE, memory);
    gm_value sources[1 + MAX_ELEMENTS] = {memory.bits}, *elements = sources + 1;
    inst.sources = sources;
    for (const gm_c_leaf *leaf = gm_c_leaves(reader, memory.type); leaf->type;) {
        piece next = first_piece(leaf, access_width(memory.type));
        for (uint32_t i = 0; i < next.element_count; i++)
            elements[i] = gm_c_bits(reader, 0);
        for (size_t i = 0; i < next.leaf_count; i++, leaf++) {
            gm_value bits =
                gm_c_convert_bits(reader, *parts++, leaf->type, stored_type(leaf->type));
            if (next.is_packed)
                pack(reader, &next, i, bits, elements);
            else
                elements[i] = bits;
        }
        inst.type = next.element;
        inst.source_count = 1 + next.element_count;
        aim(&inst, memory, &next);
        gm_c_emit(reader, inst);
    }
}

static bool has_mixed_sizes(gm_c_reader *reader, const gm_c_type *type) {
    const gm_c_leaf *leaves = gm_c_leaves(reader, type);
    for (const gm_c_leaf *leaf = leaves; leaf->type; leaf++)
        if (gm_type_bytes(leaf->type) != gm_type_bytes(leaves->type))
            return true;
    return false;
}

static void move_words(gm_c_reader *reader, gm_op op, gm_c_value memory, gm_value *words) {
    gm_inst inst = gm_c_access(reader, op, memory);
    uint32_t width = access_width(memory.type), bytes = GM_MIN(width, 4), count = width / bytes;
    gm_value sources[1 + MAX_ELEMENTS] = {memory.bits};
    inst.type = word_type(bytes);
    inst.sources = sources;
    inst.source_count = op == GM_OP_STORE ? 1 + count : 1;
    inst.result_count = op == GM_OP_LOAD ? count : 0;
    for (uint64_t at = 0; at < gm_c_bytes(memory.type); at += width, words += count) {
        for (uint32_t i = 0; i < count; i++)
            sources[1 + i] = words[i] = words[i] ? words[i] : gm_new_register(&reader->builder);
        inst.results = words;
        inst.offset = memory.offset + (int64_t)at;
        gm_c_emit(reader, inst);
    }
}

bool gm_c_copy_whole(gm_c_reader *reader, gm_c_value target, gm_c_value source) {
    if (target.storage != GM_C_MEMORY || source.storage != GM_C_MEMORY || !target.type->record ||
        target.type->record != source.type->record || target.origin.space == GM_SPACE_LOCAL ||
        source.origin.space == GM_SPACE_LOCAL || !has_mixed_sizes(reader, target.type))
        return false;
    gm_value *words = GM_NEW(reader->task, gm_value, gm_c_bytes(target.type));
    reader->write_count++;
    move_words(reader, GM_OP_LOAD, gm_c_locate(reader, source), words);
    move_words(reader, GM_OP_STORE, gm_c_locate(reader, target), words);
    return true;
}
