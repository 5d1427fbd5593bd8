#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool only_spaces(const char *text)
{
    return text[strspn(text, " \t\r\n")] == 0;
}

Status text_to_number(const char *text, double low, double high, double *out, Error *err)
{
    char *end;
    *out = strtod(text, &end);
    if (end == text || !only_spaces(end))
        return FAIL_USAGE(err, "\"%s\" is not a number", text);
    if (!(*out >= low && *out <= high))
        return FAIL_USAGE(err, "%s is outside %g to %g", text, low, high);
    return STATUS_OK;
}

Status text_to_count(const char *text, uint64_t low, uint64_t high, uint64_t *out, Error *err)
{
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (end == text || !only_spaces(end))
        return FAIL_USAGE(err, "\"%s\" is not a whole number", text);
    if (errno || strchr(text, '-') || *out < low || *out > high)
        return FAIL_USAGE(err, "%s is outside %" PRIu64 " to %" PRIu64, text, low, high);
    return STATUS_OK;
}

bool text_equals(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

/* Levenshtein's distance, ignoring case, over as much of the words as a person would type. */
static unsigned edit_distance(const char *from, const char *to)
{
    enum { LONGEST = 80 };
    const unsigned n_from = (unsigned)strnlen(from, LONGEST), n_to = (unsigned)strnlen(to, LONGEST);
    unsigned row[LONGEST + 1];
    for (unsigned j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (unsigned i = 0; i < n_from; i++) {
        unsigned diagonal = row[0]++;
        for (unsigned j = 0; j < n_to; j++) {
            const unsigned changed =
                diagonal + (tolower((unsigned char)from[i]) != tolower((unsigned char)to[j]));
            const unsigned moved = (row[j] < row[j + 1] ? row[j] : row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = changed < moved ? changed : moved;
        }
    }
    return row[n_to];
}

void spelling_offer(Spelling *spelling, const char *valid)
{
    const unsigned distance = edit_distance(spelling->typed, valid);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = valid;
        spelling->distance = distance;
    }
}

void spelling_explain(const Spelling *spelling, const char *kind, Error *err)
{
    if (spelling->nearest)
        error_write(err, "no %s \"%.200s\"; did you mean \"%s\"?", kind, spelling->typed, spelling->nearest);
    else
        error_write(err, "no %s \"%.200s\"", kind, spelling->typed);
}

Status text_choose(const char *word, const char *const *choices, const char *kind, unsigned *out, Error *err)
{
    Spelling spelling = {.typed = word};
    for (*out = 0; choices[*out]; ++*out) {
        if (text_equals(word, choices[*out]))
            return STATUS_OK;
        spelling_offer(&spelling, choices[*out]);
    }
    return FAIL_SPELLING(err, &spelling, kind);
}
