/* NumPy's .npy files: a magic string, a version, the length of a header, the header (a Python dict
 * of descr, fortran_order and shape), and the elements. */
#include "src/kernel/fill.h"

#include "src/kernel/words.h"

#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_AT = MAGIC_BYTES + 2 };

/* NumPy has no bfloat16 or 8-bit floats, so people save those as integers or plain bytes. */
static const struct dtype {
    gm_type type;
    const char *codes, *name;
} dtypes[] = {
    {GM_U8, "u1 b1", "uint8"},    {GM_S8, "i1 b1", "int8"},      {GM_U16, "u2", "uint16"},
    {GM_S16, "i2", "int16"},      {GM_U32, "u4", "uint32"},      {GM_S32, "i4", "int32"},
    {GM_U64, "u8", "uint64"},     {GM_S64, "i8", "int64"},       {GM_F16, "f2", "float16"},
    {GM_F32, "f4 c8", "float32"}, {GM_F64, "f8 c16", "float64"}, {GM_BF16, "u2 i2 V2"},
    {GM_E4M3, "u1 i1 V1"},        {GM_E5M2, "u1 i1 V1"}};

typedef struct header {
    gm_task *task;
    gm_snippet path;
    const char *text;
} header;

_Noreturn static void fail_damaged(const header *in) {
    gm_fail_hint(in->task, in->path.start, "write it again with numpy.save()",
                 "'%s' is cut short, or is not a .npy file", in->path.text);
}

static const char *value_of(const header *in, const char *key) {
    const char *at = strstr(in->text, key);
    if (!at)
        fail_damaged(in);
    at += strlen(key);
    at += strspn(at, "'\": ");
    return at;
}

static void check_type(const header *in, gm_type type) {
    gm_task *task = in->task;
    const char *descr = value_of(in, "descr");
    size_t length = strcspn(descr, "'\"");
    if (length < 2 || !strchr("<>|=", *descr))
        gm_fail_hint(task, in->path.start, "write its bytes with tofile()",
                     "'%s' is not an array of plain numbers", in->path.text);
    const char *code = gm_substring(task, descr + 1, length - 1), *held = code, *hint = NULL;
    bool fits = false;
    for (const struct dtype *row = dtypes; row < dtypes + GM_COUNT(dtypes); row++) {
        if (row->name && strncmp(row->codes, code, 2) == 0)
            held = row->name;
        if (row->type != type)
            continue;
        fits = gm_mentions(row->codes, code);
        if (row->name)
            hint = gm_format(task, "change the type, or save array.astype('%s')", row->name);
    }
    if (!fits || *descr == '>')
        gm_fail_hint(task, in->path.start, hint, "'%s' holds %s%.20s, not %s", in->path.text,
                     *descr == '>' ? "big-endian " : "", held, gm_buffer_type_name(task, type));
}

gm_bytes gm_npy_elements(gm_task *task, gm_bytes file, gm_type type, gm_snippet path) {
    header in = {task, path};
    if (file.size < MAGIC_BYTES || memcmp(file.bytes, magic, MAGIC_BYTES) != 0) {
        const char *ending = strrchr(path.text, '.');
        if (ending && (gm_same_letters(ending, ".npy") || gm_same_letters(ending, ".npz")))
            fail_damaged(&in);
        return file;
    }
    if (file.size < LENGTH_AT + 4)
        fail_damaged(&in);
    size_t start = LENGTH_AT + (file.bytes[MAGIC_BYTES] == 1 ? 2 : 4), length = 0;
    for (size_t i = start; i > LENGTH_AT; i--)
        length = length << 8 | file.bytes[i - 1];
    if (length > file.size - start)
        fail_damaged(&in);
    in.text = gm_substring(task, (const char *)file.bytes + start, length);
    check_type(&in, type);
    if (*value_of(&in, "fortran_order") == 'T')
        gm_fail_hint(task, path.start, "save numpy.ascontiguousarray(array)",
                     "'%s' is in column-major order", path.text);
    return (gm_bytes){file.bytes + start + length, file.size - start - length};
}
