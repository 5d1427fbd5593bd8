#include "formats/bank_versions.h"

#include <stdlib.h>

const BankVersions DEFAULT_BANK_VERSIONS = {
    .odin = 6, .velo_retina = 3, .velo_superpixel = 2, .ut = 3, .scifi = 5, .muon = 2, .ecal = 2};
const BankVersions RUN3_BANK_VERSIONS = {
    .odin = 7, .velo_retina = 4, .velo_superpixel = 4, .ut = 4, .scifi = 8, .muon = 3, .ecal = 5};

static Status validate(const char *detector, unsigned version, unsigned low, unsigned high, Error *err)
{
    if (version < low || version > high)
        return FAIL_USAGE(err, "no %s bank version %u: expected %u to %u", detector, version, low, high);
    return STATUS_OK;
}

Status bank_versions_validate(const BankVersions *versions, Error *err)
{
    TRY(validate("ODIN", versions->odin, 6, 7, err));
    TRY(validate("Retina", versions->velo_retina, VELO_FIRST_VERSION, VELO_PAIRED_VERSION, err));
    TRY(validate("superpixel", versions->velo_superpixel, VELO_FIRST_VERSION, VELO_PAIRED_VERSION, err));
    TRY(validate("UT", versions->ut, UT_CLUSTER_VERSION, UT_STRIP_VERSION, err));
    TRY(validate("SciFi", versions->scifi, SCIFI_FIRST_VERSION, SCIFI_LAST_VERSION, err));
    TRY(validate("muon", versions->muon, MUON_ADDRESS_VERSION, MUON_LINK_VERSION, err));
    return validate("ECAL", versions->ecal, CALO_PACKED_VERSION, CALO_LAST_VERSION, err);
}

typedef union {
    UtGeometry ut;
    ScifiGeometry scifi;
    MuonGeometry muon;
    CaloGeometry calo;
} AnyGeometry;

static Status adapt_in(AnyGeometry *any, Geometry *geometry, BankVersions *versions, Error *err)
{
    TRY(geometry_read_ut(geometry, &any->ut, err));
    versions->ut = (uint8_t)any->ut.bank_version;
    TRY(geometry_read_scifi(geometry, &any->scifi, err));
    if (!scifi_geometry_carries(&any->scifi, versions->scifi))
        versions->scifi =
            versions->scifi < SCIFI_MAP_VERSION ? SCIFI_MAP_VERSION : DEFAULT_BANK_VERSIONS.scifi;
    TRY(geometry_read_muon(geometry, &any->muon, err));
    versions->muon = (uint8_t)any->muon.version;
    TRY(geometry_read_calo(geometry, &any->calo, err));
    if (!calo_geometry_carries(&any->calo, versions->ecal))
        versions->ecal =
            versions->ecal < CALO_BIG_ENDIAN_VERSION ? CALO_BIG_ENDIAN_VERSION : CALO_PACKED_VERSION;
    return STATUS_OK;
}

/* Replaces each version that the geometry cannot carry by one that it can. */
static Status adapt(Geometry *geometry, BankVersions *versions, Error *err)
{
    AnyGeometry *any = malloc(sizeof *any);
    const Status status = any ? adapt_in(any, geometry, versions, err) : FAIL_NO_MEMORY(err);
    free(any);
    return status;
}

static Status compare(const Geometry *geometry, GeometryFile file, unsigned wanted, unsigned carried,
                      Error *err)
{
    if (wanted == carried)
        return STATUS_OK;
    char path[PATH_MAX];
    geometry_path(geometry, file, path);
    return FAIL_USAGE(err, "%s: is not for banks of version %u; it takes version %u", path, wanted, carried);
}

Status bank_versions_check(const BankVersions *versions, Geometry *geometry, Error *err)
{
    BankVersions carried = *versions;
    TRY(bank_versions_validate(versions, err));
    TRY(adapt(geometry, &carried, err));
    TRY(compare(geometry, GEOMETRY_UT_BOARDS, versions->ut, carried.ut, err));
    TRY(compare(geometry, GEOMETRY_SCIFI, versions->scifi, carried.scifi, err));
    TRY(compare(geometry, GEOMETRY_MUON, versions->muon, carried.muon, err));
    return compare(geometry, GEOMETRY_ECAL, versions->ecal, carried.ecal, err);
}

Status bank_versions_for(Geometry *geometry, BankVersions *out, Error *err)
{
    *out = DEFAULT_BANK_VERSIONS;
    return adapt(geometry, out, err);
}
