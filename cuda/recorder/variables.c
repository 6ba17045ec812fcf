/* The names of a module's __constant__ and __device__ variables, from its cubin's table of symbols.
 * With them their contents can be read at a launch, however they came to be there. */
#include "cuda/recorder/recorder.h"

#include <elf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gm_table variables_of; /* by the hash of a function's symbol */

typedef struct symbol_table {
    const char *symbols, *names;
    size_t count, names_size;
} symbol_table;

static bool read_section(const char *cubin, size_t size, size_t index, Elf64_Shdr *section) {
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    size_t at = header.e_shoff + index * sizeof *section;
    if (index >= header.e_shnum || at > size - sizeof *section)
        return false;
    memcpy(section, cubin + at, sizeof *section);
    return true;
}

static bool is_within(const Elf64_Shdr *section, size_t size) {
    return section->sh_offset <= size && section->sh_size <= size - section->sh_offset;
}

static symbol_table find_symbols(const char *cubin, size_t size) {
    Elf64_Shdr section, names;
    if (!cubin || size < sizeof(Elf64_Ehdr) || memcmp(cubin, ELFMAG, SELFMAG) != 0)
        return (symbol_table){0};
    for (size_t i = 0; read_section(cubin, size, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB && is_within(&section, size) &&
            read_section(cubin, size, section.sh_link, &names) && is_within(&names, size))
            return (symbol_table){.symbols = cubin + section.sh_offset,
                                  .count = section.sh_size / sizeof(Elf64_Sym),
                                  .names = cubin + names.sh_offset,
                                  .names_size = names.sh_size};
    return (symbol_table){0};
}

/* Its name if it is of that type, or NULL. */
static const char *name_of(const symbol_table *table, size_t index, int type) {
    Elf64_Sym symbol;
    memcpy(&symbol, table->symbols + index * sizeof symbol, sizeof symbol);
    return ELF64_ST_TYPE(symbol.st_info) == type && symbol.st_size &&
                   symbol.st_name < table->names_size
               ? table->names + symbol.st_name
               : NULL;
}

static uint64_t key_of(const char *symbol) {
    return gm_mix_bytes(0, symbol, strlen(symbol));
}

/* The compiler's own objects, such as strings, have names that no variable can have. */
static char *list_variables(const symbol_table *table) {
    size_t used = 0;
    char *list = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const char *name = name_of(table, i, STT_OBJECT);
        if (!name || !*name || strpbrk(name, "$."))
            continue;
        size_t size = strlen(name) + 1;
        char *longer = realloc(list, used + size + 1);
        if (!longer)
            break;
        list = longer;
        memcpy(list + used, name, size);
        list[used += size] = '\0';
    }
    return list;
}

void gm_note_variables(const void *cubin, size_t size) {
    symbol_table table = find_symbols(cubin, size);
    char *list = list_variables(&table);
    bool is_used = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; list && i < table.count; i++) {
        const char *function = name_of(&table, i, STT_FUNC);
        is_used |= function && gm_table_set(&variables_of, key_of(function), list);
    }
    pthread_mutex_unlock(&lock);
    if (!is_used)
        free(list);
}

const char *gm_variables_beside(const char *symbol) {
    pthread_mutex_lock(&lock);
    const char *list = gm_table_find(&variables_of, key_of(symbol));
    pthread_mutex_unlock(&lock);
    return list ? list : "";
}
