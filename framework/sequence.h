/* A sequence as it was written, before any check: named entries of text settings. Reading JSON, including
 * another sequence and --set all come down to sequence_set, where the later word wins. */
#pragma once

#include "base/pool.h"
#include "base/status.h"

typedef enum {
    SECTION_ALGORITHMS,
    SECTION_LINES,
    SECTION_ROUTING_BITS,
    SECTION_RUN,     /* entries without settings: instances to run even if nothing needs them */
    SECTION_REPORTS, /* one entry, "reports" */
    N_SECTIONS,
} Section;

enum { MAX_ENTRIES = 4096, MAX_SETTINGS = 256 };

/* An object inside an entry is flattened into keys with these prefixes. */
#define INPUT_PREFIX "inputs."
#define CUT_PREFIX "cuts."

typedef struct {
    const char *key, *value;
    const char *origin; /* the file or flag that said so, for messages */
} Setting;

typedef struct {
    const char *name, *origin;
    const Setting *settings;
    uint32_t n_settings;
} Entry;

typedef struct {
    const char *name, *description;
    const Entry *entries[N_SECTIONS];
    uint32_t n_entries[N_SECTIONS];
    /* These are empty in the generated tables. */
    Pool pool;
    const char **files; /* that it was read from */
    uint32_t n_files;
} Sequence;

const Entry *sequence_find(const Sequence *sequence, Section section, const char *name);
const Setting *entry_find(const Entry *entry, const char *key);
/* What follows `prefix` in the key; NULL if it starts otherwise. */
const char *setting_after(const Setting *setting, const char *prefix);

/* Makes the entry if need be. A NULL key sets nothing more; a NULL value removes the key. Copies its texts.
 */
Status sequence_set(Sequence *sequence, Section section, const char *name, Setting setting, Error *err);
void sequence_remove(Sequence *sequence, Section section, const char *name);
Status sequence_merge(Sequence *sequence, const Sequence *other, Error *err);
void sequence_free(Sequence *sequence);
