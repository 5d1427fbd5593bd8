/* The build's sequence generator: `generator OUT.c SEQUENCE.json...` plans each sequence, so that a wrong
 * one stops the build, and writes them all as the C tables BUILT_IN_SEQUENCES. */
#include "configuration/sequence_json.h"
#include "formats/bank_kinds.h"

#include <ctype.h>
#include <stdlib.h>

static void write_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *character = (const unsigned char *)text; *character; character++)
        fprintf(out, isprint(*character) && !strchr("\"\\?", *character) ? "%c" : "\\%03o", *character);
    fputs("\", ", out);
}

static void write_entry(FILE *out, const Entry *entry)
{
    fputs("            {", out);
    write_text(out, entry->name);
    write_text(out, entry->origin);
    fputs(entry->n_settings ? "(const Setting[]){\n" : "NULL", out);
    for (uint32_t i = 0; i < entry->n_settings; i++) {
        fputs("                {", out);
        write_text(out, entry->settings[i].key);
        write_text(out, entry->settings[i].value);
        write_text(out, entry->settings[i].origin);
        fputs("},\n", out);
    }
    fprintf(out, "%s, %u},\n", entry->n_settings ? "            }" : "", entry->n_settings);
}

static void write_sequence(FILE *out, const Sequence *sequence)
{
    const char *file = strrchr(sequence->name, '/') ? strrchr(sequence->name, '/') + 1 : sequence->name;
    fprintf(out, "    {\"%.*s\", ", (int)strcspn(file, "."), file);
    write_text(out, sequence->description);
    fputs("{\n", out);
    for (Section section = 0; section < N_SECTIONS; section++) {
        fputs(sequence->n_entries[section] ? "        (const Entry[]){\n" : "        NULL,\n", out);
        for (uint32_t i = 0; i < sequence->n_entries[section]; i++)
            write_entry(out, &sequence->entries[section][i]);
        fputs(sequence->n_entries[section] ? "        },\n" : "", out);
    }
    fputs("    }, {", out);
    for (Section section = 0; section < N_SECTIONS; section++)
        fprintf(out, "%u, ", sequence->n_entries[section]);
    fputs("}},\n", out);
}

static Status generate(FILE *out, const char *path, Error *err)
{
    Sequence sequence;
    Plan plan = {0};
    Status status = sequence_load(&sequence, path, NULL, err);
    if (status == STATUS_OK && !sequence_is_part(&sequence))
        status = plan_make(&plan, &sequence, (PlanOptions){BANK_KIND_NAMES, true, true}, err);
    if (status == STATUS_OK)
        write_sequence(out, &sequence);
    plan_free(&plan);
    sequence_free(&sequence);
    return status;
}

int main(int argc, char **argv)
{
    FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        perror("usage: generator OUT.c SEQUENCE.json...");
        return EXIT_FAILURE;
    }
    fputs("/* Generated from the folder of sequences. */\n#include \"configuration/sequence_json.h\"\n\n"
          "const Sequence BUILT_IN_SEQUENCES[] = {\n",
          out);
    Error err = {"cannot write the tables"};
    Status status = STATUS_OK;
    for (int i = 2; i < argc && status == STATUS_OK; i++)
        status = generate(out, argv[i], &err);
    fputs("    {NULL},\n};\n", out);
    if (fclose(out) == 0 && status == STATUS_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "error: %s\n", err.message);
    remove(argv[1]);
    return EXIT_FAILURE;
}
