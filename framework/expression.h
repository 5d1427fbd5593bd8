/* Reads the text of a cut or a filter.
 *
 * From loosest to tightest: or; and; not; < <= > >= == != (which chain, as in 2 < eta < 5); + -; * /;
 * unary minus. Then numbers, names, brackets, and abs, square, sqrt, log, min, max. */
#pragma once

#include "base/status.h"
#include "framework/cuts.h"

typedef struct {
    Operation operations[MAX_OPERATIONS];
    uint32_t count;
    bool is_condition; /* and not a quantity */
    /* Where the numbers are in the text, for --set to replace a threshold. */
    uint32_t n_numbers, last_number_begin, last_number_end;
} Expression;

/* `names` ends with NULL, and `kind` says what they are, for messages. NULL accepts any name. */
Status expression_parse(const char *text, const char *const *names, const char *kind, Expression *out,
                        Error *err);
