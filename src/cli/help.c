#include "frame.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 25 };

/* Wraps `text` from `column`, where the cursor already is. */
static void print_wrapped(const char *text, int column) {
    while (*text) {
        int length = (int)strcspn(text, "\n"), fitting = WIDTH - column;
        while (length > fitting && fitting && text[fitting] != ' ')
            fitting--;
        length = fitting && fitting < length ? fitting : length;
        printf("%.*s\n%s", length, text, text[length] == '\n' ? "\n" : "");
        text += length + (text[length] != '\0');
        printf("%*s", *text ? column : 0, "");
    }
}

void gm_cli_print_overview(void) {
    puts("gpumodel " GM_CLI_PURPOSE ".\n\n"
         "Usage: gpumodel COMMAND [ARGUMENTS] [--device NAME] [--json]\n\n"
         "Commands:");
    for (const gm_cli_entry *entry = gm_cli_commands; entry->name; entry++)
        print_wrapped(entry->command->summary, printf("  %-11s", entry->name));
    puts("\ngpumodel COMMAND --help has a command's flags and examples; gpumodel --version\n"
         "has the version.\n\n"
         "Exit status: 0 answered, 1 the answer is a failure, 2 bad usage or input,\n"
         "3 a GPU or compiler is missing.");
}

static void print_option(const gm_cli_option *option) {
    int column =
        printf("  %s%s%s %s", option->alias ? option->alias : "", option->alias ? ", " : "",
               option->name, option->value ? option->value : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN);
}

static void print_usage(const char *name, const gm_cli_command *command) {
    bool come_last = command->operands && strncmp(command->operands, "-- ", 3) == 0;
    printf("Usage: gpumodel %s", name);
    if (command->operands && !come_last)
        printf(" %s", command->operands);
    for (const gm_cli_option *option = command->options; option && option->name; option++)
        if (option->required)
            printf(" %s %s", option->name, option->value);
    printf(" [FLAGS]%s%s\n\n", come_last ? " " : "", come_last ? command->operands : "");
}

/* A long one goes on after a backslash, at a flag. */
static void print_example(const char *line, int length) {
    for (int indent = 2; length > 0; indent = 6) {
        int cut = length;
        if (indent + length > WIDTH)
            for (cut = WIDTH - indent - 2; cut && strncmp(line + cut, " --", 3) != 0;)
                cut--;
        cut = cut ? cut : length;
        printf("%*s%.*s%s\n", indent, "", cut, line, cut < length ? " \\" : "");
        line += cut + (cut < length);
        length -= cut + 1;
    }
}

void gm_cli_print_help(const char *name, const gm_cli_command *command) {
    print_usage(name, command);
    print_wrapped(command->summary, 0);
    if (command->details) {
        putchar('\n');
        print_wrapped(command->details, 0);
    }
    puts("\nFlags:");
    for (size_t i = 0; gm_cli_option_at(command, i); i++)
        print_option(gm_cli_option_at(command, i));
    puts(strchr(command->examples, '\n') ? "\nExamples:" : "\nExample:");
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        print_example(line, length);
        line += length + (line[length] != '\0');
    }
}
