#include "app/detector_options.h"

#include "base/text.h"

enum { MAX_TEXT = 256 };

static Status apply_polarity(const char *text, float *polarity, Error *err)
{
    static const char *const choices[] = {"down", "up", NULL};
    unsigned up;
    TRY(text_choose(text, choices, "polarity", &up, err));
    *polarity = up ? 1 : -1;
    return STATUS_OK;
}

static Status copy_text(const char *text, char copy[MAX_TEXT], Error *err)
{
    if (snprintf(copy, MAX_TEXT, "%s", text) >= MAX_TEXT)
        return FAIL_USAGE(err, "longer than %d characters", MAX_TEXT - 1);
    return STATUS_OK;
}

static Status apply_beam(const char *text, Beamline *beam, Error *err)
{
    /* The VELO's sensors begin 5.1 mm from its axis. */
    const double limit = 3;
    char copy[MAX_TEXT], *y_text = copy;
    double x, y;
    TRY(copy_text(text, copy, err));
    const char *x_text = strsep(&y_text, ",");
    if (!y_text)
        return FAIL_USAGE(err, "\"%s\" is not two numbers, such as 0.5,-1", text);
    TRY(text_to_number(x_text, -limit, limit, &x, err));
    TRY(text_to_number(y_text, -limit, limit, &y, err));
    *beam = (Beamline){(float)x, (float)y};
    return STATUS_OK;
}

/* `item` is "run3" or DETECTOR=VERSION. */
static Status apply_version(char *item, BankVersions *versions, Error *err)
{
    static const char *const names[] = {"odin", "retina", "superpixel", "ut", "scifi",
                                        "muon", "ecal",   "run3",       NULL};
    uint8_t *const targets[] = {&versions->odin, &versions->velo_retina, &versions->velo_superpixel,
                                &versions->ut,   &versions->scifi,       &versions->muon,
                                &versions->ecal};
    const char *name = strsep(&item, "=");
    unsigned choice;
    uint64_t version;
    TRY(text_choose(name, names, "bank", &choice, err));
    if (choice == COUNT_OF(targets)) {
        *versions = RUN3_BANK_VERSIONS;
        return item ? FAIL_USAGE(err, "%s takes no version", name) : STATUS_OK;
    }
    if (!item)
        return FAIL_USAGE(err, "%s needs a version, as in %s=%u", name, name, *targets[choice]);
    TRY_AT(text_to_count(item, 0, UINT8_MAX, &version, err), err, "%s", name);
    *targets[choice] = (uint8_t)version;
    return STATUS_OK;
}

static Status apply_versions(const char *text, BankVersions *versions, Error *err)
{
    char copy[MAX_TEXT];
    TRY(copy_text(text, copy, err));
    for (char *rest = copy; rest;)
        TRY(apply_version(strsep(&rest, ","), versions, err));
    return bank_versions_validate(versions, err);
}

Status detector_options_apply(const DetectorOptions *given, DetectorSettings *settings, Error *err)
{
    if (given->polarity)
        TRY_AT(apply_polarity(given->polarity, &settings->polarity, err), err, "--polarity");
    if (given->beam)
        TRY_AT(apply_beam(given->beam, &settings->beam, err), err, "--beam");
    if (given->bank_versions)
        TRY_AT(apply_versions(given->bank_versions, &settings->versions, err), err, "--bank-versions");
    return STATUS_OK;
}
