#include "framework/sequence.h"

#include "base/text.h"

#include <string.h>

const Entry *sequence_find(const Sequence *sequence, Section section, const char *name)
{
    for (uint32_t i = sequence->n_entries[section]; i-- > 0;)
        if (text_equals(sequence->entries[section][i].name, name))
            return &sequence->entries[section][i];
    return NULL;
}

const Setting *entry_find(const Entry *entry, const char *key)
{
    for (uint32_t i = 0; entry && i < entry->n_settings; i++)
        if (text_equals(entry->settings[i].key, key))
            return &entry->settings[i];
    return NULL;
}

const char *setting_after(const Setting *setting, const char *prefix)
{
    return strncmp(setting->key, prefix, strlen(prefix)) == 0 ? setting->key + strlen(prefix) : NULL;
}

static Status entry_add(Sequence *sequence, Section section, const char *name, const char *origin,
                        Entry **out, Error *err)
{
    uint32_t *count = &sequence->n_entries[section];
    if (*count == MAX_ENTRIES)
        return FAIL_USAGE(err, "more than the limit of %d entries", MAX_ENTRIES);
    Entry *entries = pool_grow(&sequence->pool, sequence->entries[section], *count, sizeof *entries);
    const Entry entry = {pool_text(&sequence->pool, "%s", name), pool_text(&sequence->pool, "%s", origin)};
    if (!entries || !entry.name || !entry.origin)
        return FAIL_NO_MEMORY(err);
    sequence->entries[section] = entries;
    *out = &entries[(*count)++];
    **out = entry;
    return STATUS_OK;
}

static Status entry_set(Pool *pool, Entry *entry, Setting setting, Error *err)
{
    Setting *place = (Setting *)entry_find(entry, setting.key);
    if (!setting.value) {
        if (place)
            memmove(place, place + 1,
                    (size_t)(entry->settings + --entry->n_settings - place) * sizeof *place);
        return STATUS_OK;
    }
    const Setting copy = {pool_text(pool, "%s", setting.key), pool_text(pool, "%s", setting.value),
                          pool_text(pool, "%s", setting.origin)};
    if (!copy.key || !copy.value || !copy.origin)
        return FAIL_NO_MEMORY(err);
    if (!place) {
        if (entry->n_settings == MAX_SETTINGS)
            return FAIL_USAGE(err, "more than the limit of %d settings", MAX_SETTINGS);
        Setting *settings = pool_grow(pool, entry->settings, entry->n_settings, sizeof *settings);
        if (!settings)
            return FAIL_NO_MEMORY(err);
        entry->settings = settings;
        place = &settings[entry->n_settings++];
    }
    *place = copy;
    return STATUS_OK;
}

Status sequence_set(Sequence *sequence, Section section, const char *name, Setting setting, Error *err)
{
    Entry *entry = (Entry *)sequence_find(sequence, section, name);
    if (!entry)
        TRY(entry_add(sequence, section, name, setting.origin, &entry, err));
    return setting.key ? entry_set(&sequence->pool, entry, setting, err) : STATUS_OK;
}

void sequence_remove(Sequence *sequence, Section section, const char *name)
{
    Entry *entry = (Entry *)sequence_find(sequence, section, name);
    if (entry)
        memmove(entry, entry + 1,
                (size_t)(sequence->entries[section] + --sequence->n_entries[section] - entry) *
                    sizeof *entry);
}

Status sequence_merge(Sequence *sequence, const Sequence *other, Error *err)
{
    for (Section section = 0; section < N_SECTIONS; section++) {
        for (uint32_t i = 0; i < other->n_entries[section]; i++) {
            const Entry *entry = &other->entries[section][i];
            TRY(sequence_set(sequence, section, entry->name, (Setting){.origin = entry->origin}, err));
            for (uint32_t k = 0; k < entry->n_settings; k++)
                TRY(sequence_set(sequence, section, entry->name, entry->settings[k], err));
        }
    }
    return STATUS_OK;
}

void sequence_free(Sequence *sequence)
{
    pool_free(&sequence->pool);
    *sequence = (Sequence){0};
}
