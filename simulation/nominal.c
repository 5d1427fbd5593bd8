#include "simulation/nominal.h"

#include "simulation/nominal_files.h"

DetectorSettings nominal_defaults(void)
{
    return (DetectorSettings){.polarity = -1, .versions = DEFAULT_BANK_VERSIONS};
}

double nominal_stereo_angle(uint32_t layer)
{
    static const double degrees[] = {0, 5, -5, 0};
    return degrees[layer % 4] * M_PI / 180;
}

Status nominal_geometry(const DetectorSettings *settings, Geometry *out, Error *err)
{
    const BankVersions *versions = &settings->versions;
    *out = (Geometry){0};
    Bytes *files = out->files;
    TRY(bank_versions_validate(versions, err));
    bytes_append(&files[GEOMETRY_BEAMLINE], &settings->beam, sizeof settings->beam);
    BYTES_PUT(&files[GEOMETRY_POLARITY], float, settings->polarity);
    nominal_velo(&files[GEOMETRY_VELO]);
    nominal_ut(versions->ut, &files[GEOMETRY_UT_BOARDS], &files[GEOMETRY_UT]);
    nominal_ut_tables(settings->polarity, &files[GEOMETRY_UT_TABLES]);
    nominal_scifi(versions->scifi, &files[GEOMETRY_SCIFI]);
    nominal_calo(versions->ecal, &files[GEOMETRY_ECAL]);
    nominal_muon(versions->muon, &files[GEOMETRY_MUON], &files[GEOMETRY_MUON_TABLES]);
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++)
        if (files[file].failed)
            return FAIL_NO_MEMORY(err);

    /* The readers know which settings make sense. */
    DetectorSettings read;
    TRY(geometry_read_polarity(out, &read.polarity, err));
    return geometry_read_beamline(out, &read.beam, err);
}
