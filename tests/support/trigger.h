/* Runs the trigger inside the test's own process, where it can use the test's algorithms. */
#pragma once

#include "app/run.h"
#include "tests/support/support.h"

#include <cJSON.h>

/* Quiet, on one thread of the CPU, with the reference geometry if there is data. A `sequence` that starts
 * with a brace is JSON text. */
RunSettings trigger_settings(const char *sequence, const char *mdf);

/* The summary lives until the next run. It is NULL if the run was refused. */
Status trigger_try(const RunSettings *settings, const cJSON **summary, Error *err);
/* Must succeed. */
const cJSON *trigger_run(const RunSettings *settings);
/* Reads a summary that the executable wrote; it too lives until the next. */
const cJSON *summary_read(const char *path);

/* `path` is keys with slashes between them, such as "events/read". A missing number is 0; other items must
 * be there. */
double summary_number(const cJSON *summary, const char *path);
const char *summary_text(const cJSON *summary, const char *path);

/* A file of uncompressed records with these bodies. */
const char *scratch_mdf(const char *name, const Bytes *bodies, size_t count);
/* The body of each record of a sound file, as an array of Bytes; free it with bodies_free. */
Bytes read_bodies(const char *path);
void bodies_free(Bytes *bodies);
