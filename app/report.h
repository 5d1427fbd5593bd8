/* What a run tells at its end: Allen's lines and tables as text, and the same as JSON for scripts. */
#pragma once

#include "app/run.h"

#include <cJSON.h>

enum { SUMMARY_FORMAT_VERSION = 1 };

/* Prints to `text`, and gives the summary, which the caller deletes. `failure` is NULL if the run finished.
 */
cJSON *report_run(const Run *run, const char *failure, FILE *text);
Status json_write(const cJSON *document, const char *path, Error *err);
