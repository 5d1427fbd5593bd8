/* --set NAME.PROPERTY=VALUE. The planner checks the value, as it does those of a file. */
#include "base/text.h"
#include "configuration/sequence_json.h"
#include "framework/expression.h"

#include <float.h>

static const char ORIGIN[] = "--set";

/* A number takes the place of the cut's one number; any other text replaces the whole cut. */
static Status override_cut(Sequence *sequence, const char *line, const Setting *cut, const char *value,
                           Error *err)
{
    double number;
    if (text_to_number(value, -FLT_MAX, FLT_MAX, &number, err) == STATUS_OK) {
        Expression old;
        TRY(expression_parse(cut->value, NULL, NULL, &old, err));
        if (old.n_numbers != 1)
            return FAIL_USAGE(err, "the cut \"%.200s\" has %u numbers; give a whole new cut", cut->value,
                              old.n_numbers);
        value = pool_text(&sequence->pool, "%.*s%.9g%s", (int)old.last_number_begin, cut->value, number,
                          cut->value + old.last_number_end);
        if (!value)
            return FAIL_NO_MEMORY(err);
    }
    return sequence_set(sequence, SECTION_LINES, line, (Setting){cut->key, value, ORIGIN}, err);
}

static Status override_line(Sequence *sequence, const Entry *line, const char *key, const char *value,
                            Error *err)
{
    Spelling spelling = {.typed = key};
    for (const Setting *setting = line->settings; setting < line->settings + line->n_settings; setting++) {
        const char *cut = setting_after(setting, CUT_PREFIX);
        if (cut && (text_equals(cut, key) || text_equals(setting->key, key)))
            return override_cut(sequence, line->name, setting, value, err);
        if (cut)
            spelling_offer(&spelling, cut);
    }
    const Setting setting = {key, value, ORIGIN};
    bool is_known = setting_after(&setting, CUT_PREFIX);
    for (const char *const *other = LINE_SETTINGS; *other; other++) {
        is_known |= text_equals(*other, key);
        spelling_offer(&spelling, *other);
    }
    return is_known ? sequence_set(sequence, SECTION_LINES, line->name, setting, err)
                    : FAIL_SPELLING(err, &spelling, "cut or setting");
}

static Status override(Sequence *sequence, const char *name, const char *key, const char *value, Error *err)
{
    const Entry *line = sequence_find(sequence, SECTION_LINES, name);
    if (line)
        return override_line(sequence, line, key, value, err);
    if (sequence_find(sequence, SECTION_ALGORITHMS, name))
        return sequence_set(sequence, SECTION_ALGORITHMS, name, (Setting){key, value, ORIGIN}, err);
    if (text_equals(name, "reports"))
        return sequence_set(sequence, SECTION_REPORTS, name, (Setting){key, value, ORIGIN}, err);
    Spelling spelling = {.typed = name};
    for (Section section = SECTION_ALGORITHMS; section <= SECTION_LINES; section++)
        for (uint32_t i = 0; i < sequence->n_entries[section]; i++)
            spelling_offer(&spelling, sequence->entries[section][i].name);
    return FAIL_SPELLING(err, &spelling, "instance or line");
}

Status sequence_override(Sequence *sequence, const char *assignment, Error *err)
{
    const char *dot = strchr(assignment, '.'), *equals = strchr(assignment, '=');
    if (!dot || !equals || dot > equals)
        return FAIL_USAGE(err, "%s %.200s: expected NAME.PROPERTY=VALUE", ORIGIN, assignment);
    const char *name = pool_text(&sequence->pool, "%.*s", (int)(dot - assignment), assignment);
    const char *key = pool_text(&sequence->pool, "%.*s", (int)(equals - dot - 1), dot + 1);
    if (!name || !key)
        return FAIL_NO_MEMORY(err);
    TRY_AT(override(sequence, name, key, equals + 1, err), err, "%s %.200s", ORIGIN, assignment);
    return STATUS_OK;
}
