/* A name is shortened in steps, each of which loses more, until it fits: the scopes of its template
 * arguments, the arguments that it shares with the other instances in the list, the arguments of
 * its arguments, its last arguments, and then part of the name itself, but not the place where it
 * parts from the others. Names that come out alike all the same are numbered. */
#include "src/view/names.h"

#include "src/result/result.h"

#include <string.h>

enum { SENTENCE_COLUMNS = 56, MOST_ARGUMENTS = 64, SHORTEST_HEAD = 18 };

static const char gap[] = "...";

typedef struct template_name {
    const char *head;
    GM_LIST(const char *) arguments;
} template_name;

static bool is_name_part(char c) {
    return gm_is_digit(c) || (gm_lower(c) >= 'a' && gm_lower(c) <= 'z') || c == '_';
}

/* "cute::Int<8>" becomes "Int<8>". */
static const char *without_scopes(gm_task *task, const char *text, size_t length) {
    char *kept = GM_NEW(task, char, length + 1);
    size_t end = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ':' || text[i + 1] != ':' || !end || !is_name_part(kept[end - 1])) {
            kept[end++] = text[i];
            continue;
        }
        while (end && is_name_part(kept[end - 1]))
            end--;
        i++;
    }
    kept[end] = '\0';
    return kept;
}

/* It has no arguments unless it ends in a list of them. */
static template_name take_apart(gm_task *task, const char *name) {
    size_t head = strcspn(name, "<"), start = head + 1;
    template_name parts = {gm_substring(task, name, head)};
    long depth = 0;
    for (size_t i = head; name[i] && parts.arguments.count < MOST_ARGUMENTS; i++) {
        depth += (name[i] == '<' || name[i] == '(') - (name[i] == '>' || name[i] == ')');
        if (depth > 1 || (depth == 1 && name[i] != ','))
            continue;
        GM_PUSH(task, parts.arguments, without_scopes(task, name + start, i - start));
        start = i + 1 + strspn(name + i + 1, " ");
        if (depth <= 0)
            return name[i + 1] ? (template_name){name} : parts;
    }
    GM_PUSH(task, parts.arguments, gap);
    return name[head] ? parts : (template_name){name};
}

static const char *put_together(gm_task *task, const template_name *name) {
    gm_text text = {task};
    gm_print(&text, "%s", name->head);
    for (size_t i = 0; i < name->arguments.count; i++)
        if (!i || name->arguments.items[i] != gap || name->arguments.items[i - 1] != gap)
            gm_print(&text, "%s%s", i ? ", " : "<", name->arguments.items[i]);
    gm_print(&text, "%s", name->arguments.count ? ">" : "");
    return gm_text_string(&text);
}

static bool fits(gm_task *task, const template_name *name, size_t columns) {
    return gm_columns(put_together(task, name), SIZE_MAX) <= columns;
}

/* Whether there are other instances of this template, and all have this argument. */
static bool is_shared(const template_name *all, size_t count, size_t which, size_t position) {
    const template_name *own = &all[which];
    bool has_others = false;
    for (const template_name *other = all; other < all + count; other++) {
        if (strcmp(other->head, own->head) != 0)
            continue;
        for (size_t i = 0; i < GM_MIN(other->arguments.count, own->arguments.count); i++) {
            bool differs = strcmp(other->arguments.items[i], own->arguments.items[i]) != 0;
            if (differs && i == position)
                return false;
            has_others |= differs;
        }
    }
    return has_others;
}

/* How much of its head a name shares with the most similar one that differs. */
static size_t shared_length(const template_name *all, size_t count, size_t which) {
    const char *own = all[which].head;
    size_t most = 0;
    for (const template_name *other = all; other < all + count; other++) {
        size_t length = 0;
        while (own[length] && own[length] == other->head[length])
            length++;
        most = own[length] != other->head[length] ? GM_MAX(most, length) : most;
    }
    return most;
}

static const char *cut_head(gm_page *page, const char *head, size_t shared, size_t columns) {
    size_t length = strlen(head), start = columns / 3, rest = columns - start - strlen(gap);
    if (length <= columns || shared + strlen(gap) < columns || gm_columns(head, length) != length)
        return gm_shorten(page, head, columns);
    size_t from = GM_MIN(length - rest, shared - rest / 3);
    return gm_format(page->task, "%.*s%s%s", (int)start, head, gap,
                     gm_shorten(page, head + from, rest));
}

static const char *abbreviate(gm_page *page, const template_name *all, size_t count, size_t which,
                              size_t columns) {
    gm_task *task = page->task;
    const char *head = all[which].head;
    template_name name = {.head = "", .arguments = all[which].arguments};
    size_t last = name.arguments.count;
    const char **arguments = name.arguments.items =
        gm_copy(task, name.arguments.items, last, sizeof *arguments);
    size_t room = columns - GM_MIN(strlen(head), SHORTEST_HEAD);
    if (!fits(task, &name, columns - GM_MIN(strlen(head), columns)))
        for (size_t i = 0; i < last; i++)
            arguments[i] = is_shared(all, count, which, i) ? gap : arguments[i];
    for (size_t i = last; i-- && !fits(task, &name, room);)
        if (strchr(arguments[i], '<'))
            arguments[i] =
                gm_format(task, "%.*s<...>", (int)strcspn(arguments[i], "<"), arguments[i]);
    for (size_t i = last; i-- && !fits(task, &name, room);)
        arguments[i] = gap;
    name.head = cut_head(page, head, shared_length(all, count, which),
                         columns - gm_columns(put_together(task, &name), SIZE_MAX));
    return put_together(task, &name);
}

/* The rank of a name among the different ones that are shown as it is, from 1; 0 if it is alone. */
static size_t rank_among_alike(const char *const *names, const char *const *shown, size_t count,
                               size_t which) {
    size_t rank = 0, different = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_new = strcmp(shown[i], shown[which]) == 0;
        for (size_t k = 0; is_new && k < i; k++)
            is_new = strcmp(names[k], names[i]) != 0;
        different += is_new;
        rank = is_new && strcmp(names[i], names[which]) == 0 ? different : rank;
    }
    return different > 1 ? rank : 0;
}

const char **gm_abbreviate_names(gm_page *page, const char *const *names, size_t count,
                                 size_t columns) {
    gm_task *task = page->task;
    columns = GM_MAX(columns, SHORTEST_HEAD + strlen("<...>"));
    template_name *parts = GM_NEW(task, template_name, count);
    const char **shown = GM_NEW(task, const char *, count);
    const char **numbered = GM_NEW(task, const char *, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = take_apart(task, names[i]);
    for (size_t i = 0; i < count; i++)
        shown[i] = gm_columns(names[i], SIZE_MAX) <= columns
                       ? names[i]
                       : abbreviate(page, parts, count, i, columns);
    for (size_t i = 0; i < count; i++) {
        size_t rank = rank_among_alike(names, shown, count, i);
        numbered[i] = rank ? gm_format(task, "%s(%zu)", shown[i], rank) : shown[i];
    }
    return numbered;
}

const char *gm_kernel_in_sentence(gm_page *page, const json_t *result) {
    const char *name = gm_get_text(result, "kernel");
    return *gm_abbreviate_names(page, &name, 1, SENTENCE_COLUMNS);
}
