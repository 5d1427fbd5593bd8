/* Words that users type: numbers read strictly, and the nearest valid word to a misspelt one. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

Status text_to_number(const char *text, double low, double high, double *out, Error *err);
Status text_to_count(const char *text, uint64_t low, uint64_t high, uint64_t *out, Error *err);
bool text_equals(const char *text, const char *other);

/* Start as {.typed = word}, offer each valid word, then fail with the nearest. */
typedef struct {
    const char *typed, *nearest;
    unsigned distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *valid);
/* Writes `no KIND "typed"; did you mean "nearest"?`. */
void spelling_explain(const Spelling *spelling, const char *kind, Error *err);
#define FAIL_SPELLING(err, spelling, kind) (spelling_explain(spelling, kind, err), STATUS_USAGE)

/* The index of `word` in a list that ends with NULL. */
Status text_choose(const char *word, const char *const *choices, const char *kind, unsigned *out, Error *err);
