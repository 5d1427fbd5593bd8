/* Sequences as JSON: reading a user's file or a built-in one, and writing out what was planned. */
#pragma once

#include "framework/plan.h"

#include <cJSON.h>

enum { SEQUENCE_FORMAT_VERSION = 1 };

/* The tables that the build generates from the folder of sequences, ending with one whose name is NULL. */
extern const Sequence BUILT_IN_SEQUENCES[];

/* `name` is that of a sequence in `built_in`, or the path of a file: anything with a slash or ending in
 * .json. Without `built_in`, every name is a file's, less its .json. Free the sequence even on failure. */
Status sequence_load(Sequence *sequence, const char *name, const Sequence *built_in, Error *err);

/* Applies NAME.PROPERTY=VALUE, where NAME is an instance, a line or "reports". */
Status sequence_override(Sequence *sequence, const char *assignment, Error *err);

/* The plan's sequence with every property spelt out and nothing included. NULL if memory ran out. */
cJSON *plan_to_json(const Plan *plan);

/* A part is there for others to include, and cannot run alone: it runs nothing, or says that it is one. */
static inline bool sequence_is_part(const Sequence *sequence)
{
    return sequence->n_entries[SECTION_RUN] + sequence->n_entries[SECTION_LINES] == 0 ||
           strncmp(sequence->description, "A part", strlen("A part")) == 0;
}
