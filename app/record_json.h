/* A record's banks and reports as JSON, for winnow inspect. */
#pragma once

#include "framework/sequence.h"

#include <cJSON.h>

/* The configuration key in the record's HltDecReports; 0 without one. */
uint32_t record_key(Cursor body);
/* Adds to `record`. Lines are named after `sequence`. STATUS_FAILED means that a report is damaged; all else
 * is there even so. */
Status record_describe(Cursor body, const Sequence *sequence, bool list_banks, cJSON *record, Error *err);
