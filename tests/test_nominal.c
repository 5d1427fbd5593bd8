/* The nominal detector against LHCb's own geometry files, and the readers against broken ones. */
#include "simulation/nominal.h"
#include "tests/support/support.h"

typedef struct {
    Geometry files;
    VeloGeometry velo;
    UtGeometry ut;
    UtTables tables;
    ScifiGeometry scifi;
    MuonGeometry muon;
    CaloGeometry calo;
} Detectors;

static Detectors nominal, real;

static Status read_all(Detectors *all, Error *err)
{
    DetectorSettings settings;
    TRY(geometry_read_beamline(&all->files, &settings.beam, err));
    TRY(geometry_read_polarity(&all->files, &settings.polarity, err));
    TRY(geometry_read_velo(&all->files, &all->velo, err));
    TRY(geometry_read_ut(&all->files, &all->ut, err));
    TRY(geometry_read_ut_tables(&all->files, &all->tables, err));
    TRY(geometry_read_scifi(&all->files, &all->scifi, err));
    TRY(geometry_read_muon(&all->files, &all->muon, err));
    return geometry_read_calo(&all->files, &all->calo, err);
}

static void make_nominal(Detectors *all, float polarity, bool recent)
{
    Error err;
    DetectorSettings settings = nominal_defaults();
    settings.polarity = polarity;
    if (recent)
        settings.versions = RUN3_BANK_VERSIONS;
    geometry_free(&all->files);
    ASSERT_OK(nominal_geometry(&settings, &all->files, &err));
    ASSERT_OK(read_all(all, &err));
    ASSERT_OK(bank_versions_check(&settings.versions, &all->files, &err));
}

static void read_both(void)
{
    Error err;
    make_nominal(&nominal, -1, false);
    geometry_free(&real.files);
    real.files.folder = data_path("data/geometry");
    ASSERT_OK(read_all(&real, &err));
}

/* The largest difference between the first floats of two objects. */
static float difference(const void *one, const void *other, size_t n_floats)
{
    float largest = 0;
    for (size_t i = 0; i < n_floats; i++)
        largest = max_f32(largest, fabsf(((const float *)one)[i] - ((const float *)other)[i]));
    return largest;
}

START_TEST(nominal_trackers_are_those_of_lhcb)
{
    read_both();
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++)
        if (file != GEOMETRY_ECAL)
            ck_assert_uint_eq(nominal.files.files[file].size, real.files.files[file].size);
    const Bytes *boards = &real.files.files[GEOMETRY_UT_BOARDS];
    ck_assert_mem_eq(nominal.files.files[GEOMETRY_UT_BOARDS].data, boards->data, boards->size);
    ck_assert_float_lt(difference(&nominal.velo, &real.velo, offsetof(VeloGeometry, missing_stations) / 4),
                       1e-4);
    for (size_t i = 0; i < UT_SECTORS; i++)
        ck_assert_float_lt(
            difference(&nominal.ut.sectors[i], &real.ut.sectors[i], offsetof(UtSector, weight) / 4), 3e-4);
    ck_assert_mem_eq(nominal.scifi.link_sipms, real.scifi.link_sipms, sizeof real.scifi.link_sipms);
    for (size_t i = 0; i < SCIFI_MAT_SLOTS; i++) {
        const ScifiMat *mat = &nominal.scifi.mats[i], *real_mat = &real.scifi.mats[i];
        ck_assert_float_lt(difference(mat, real_mat, offsetof(ScifiMat, length_y) / 4), 3e-3);
        ck_assert_float_eq_tol(mat->length_y, real_mat->length_y, 0.03);
        ck_assert_float_lt(difference(&mat->dxdy, &real_mat->dxdy, 2), 2e-5);
    }
}
END_TEST

START_TEST(nominal_field_tables_are_near_those_of_lhcb)
{
    read_both();
    /* Beyond |ty| = 0.25 the UT has no sensors, and the field model does not apply. */
    ck_assert_float_lt(
        difference(&nominal.tables.deflection_scale, &real.tables.deflection_scale, 26 * UT_LAYERS), 0.02);
    for (size_t k = 0; k < UT_TABLE_STARTS; k++)
        for (size_t j = 0; j < UT_TABLE_ORIGINS; j++)
            ck_assert_float_lt(
                difference(&nominal.tables.field_integral[k][j][3], &real.tables.field_integral[k][j][3], 25),
                0.005);
}
END_TEST

START_TEST(nominal_calorimeter_is_that_of_lhcb)
{
    read_both();
    ck_assert_float_lt(difference(&nominal.calo.pedestal, &real.calo.pedestal, 2 + 4 * (CALO_PLANES + 1)),
                       2e-3);
    ck_assert_float_lt(difference(nominal.calo.x, real.calo.x, CALO_CELLS), 0.05);
    ck_assert_float_lt(difference(nominal.calo.y, real.calo.y, CALO_CELLS), 0.05);
    for (uint32_t cell = 0; cell < CALO_CELLS; cell++) {
        const float x = real.calo.x[cell], y = real.calo.y[cell];
        const float z = calo_plane_z(real.calo.planes[CALO_SHOWER_MAXIMUM], x, y, 0, 0, 0);
        ck_assert_uint_eq(calo_cell_at(&real.calo, x, y, z), cell);
        ck_assert_float_eq_tol(nominal.calo.gain[cell] / real.calo.gain[cell], 1, 0.003);
        uint32_t n_shared = 0;
        for (size_t i = 0; i < CALO_NEIGHBOURS; i++)
            n_shared += memmem(real.calo.neighbours[cell], sizeof real.calo.neighbours[cell],
                               &nominal.calo.neighbours[cell][i], 2) &&
                        (nominal.calo.neighbours[cell][i] == CALO_NONE) ==
                            (real.calo.neighbours[cell][i] == CALO_NONE);
        ck_assert_uint_eq(n_shared, CALO_NEIGHBOURS);
    }
}
END_TEST

START_TEST(nominal_muon_tiles_are_near_those_of_lhcb)
{
    read_both();
    ck_assert_mem_eq(nominal.muon.regions, real.muon.regions, sizeof real.muon.regions);
    float worst_xy = 0, worst_z = 0, worst_pad_size = 0;
    uint32_t n_cabled_otherwise = 0;
    for (size_t i = 0; i < MUON_MAX_TILES; i++) {
        const MuonPosition *tile = &nominal.muon.positions[i], *real_tile = &real.muon.positions[i];
        const bool crossed = real.muon.tile_addresses[i] == MUON_NOT_CONNECTED;
        n_cabled_otherwise += crossed != (nominal.muon.tile_addresses[i] == MUON_NOT_CONNECTED);
        worst_xy = max_f32(worst_xy, difference(tile, real_tile, 2));
        worst_z = max_f32(worst_z, fabsf(tile->z - real_tile->z));
        if (crossed && tile->dx > 0)
            worst_pad_size = max_f32(worst_pad_size,
                                     difference(&tile->dx, &real_tile->dx, 2) / min_f32(tile->dx, tile->dy));
    }
    ck_assert_uint_eq(n_cabled_otherwise, 0);
    ck_assert_float_lt(worst_xy, 100);
    ck_assert_float_lt(worst_z, 150);
    ck_assert_float_lt(worst_pad_size, 0.1);
}
END_TEST

/* The share of lines from the origin through a pad's centre that find a pad within that pad's size. */
static double share_of_pads_found(const MuonGeometry *muon)
{
    double n_pads = 0, n_found = 0;
    for (uint32_t zone = 0; zone < MUON_ZONES; zone++) {
        const MuonGrid grid = muon->regions[zone / MUON_QUARTERS].grids[MUON_PADS];
        for (uint32_t cell = 0; cell < muon_grid_tiles(grid); cell++, n_pads++) {
            const uint32_t pad = muon_cell_tile(zone, grid, cell), station = bits_get(pad, MUON_TILE_STATION);
            const MuonPosition at = muon->positions[muon_tile_index(muon, MUON_PADS, pad)];
            const float tx = at.x / at.z, ty = at.y / at.z, z = muon->station_z[station];
            const uint32_t found = muon_pad_crossed(muon, station, tx * z, ty * z, tx, ty);
            if (found == 0)
                continue;
            const MuonPosition other = muon->positions[muon_tile_index(muon, MUON_PADS, found)];
            n_found += fabsf(tx * other.z - other.x) <= other.dx && fabsf(ty * other.z - other.y) <= other.dy;
        }
    }
    return n_found / n_pads;
}

START_TEST(a_line_finds_the_muon_pad_that_it_meets)
{
    read_both();
    ck_assert_double_eq(share_of_pads_found(&nominal.muon), 1);
    ck_assert_double_gt(share_of_pads_found(&real.muon), 0.98);
}
END_TEST

START_TEST(a_scifi_cell_is_found_from_its_centre)
{
    make_nominal(&nominal, -1, false);
    const ScifiMat *mat = &nominal.scifi.mats[130];
    for (uint32_t cell = 0; cell < SCIFI_MAT_CELLS; cell++) {
        const float x = scifi_fibre_x(mat, scifi_cell_u(mat, cell, 0)) - 1000 * mat->dxdy;
        ck_assert_uint_eq(scifi_cell_at(mat, scifi_point_u(mat, x, -1000)), cell);
    }
    ck_assert_uint_eq(scifi_cell_at(mat, mat->first_u + 16.1f), NO_INDEX);
    ck_assert_uint_eq(scifi_cell_at(mat, mat->first_u - 0.1f), NO_INDEX);
}
END_TEST

START_TEST(the_other_polarity_reverses_the_field_integral)
{
    make_nominal(&nominal, -1, false);
    make_nominal(&real, 1, false);
    ck_assert_float_eq_tol(nominal.tables.field_integral[0][5][15], 0.109, 0.001);
    ck_assert_float_eq(real.tables.field_integral[0][5][15], -nominal.tables.field_integral[0][5][15]);
    ck_assert_float_eq(real.tables.deflection_scale[3][0], nominal.tables.deflection_scale[3][0]);
}
END_TEST

START_TEST(a_geometry_refuses_versions_that_it_cannot_carry)
{
    Error err;
    BankVersions versions;
    make_nominal(&nominal, -1, true);
    ck_assert_int_eq(bank_versions_check(&DEFAULT_BANK_VERSIONS, &nominal.files, &err), STATUS_USAGE);
    ASSERT_CONTAINS(err.message, "ut_boards.bin: is not for banks of version 3");
    ASSERT_OK(bank_versions_for(&nominal.files, &versions, &err));
    ck_assert(versions.ut == 4 && versions.scifi == 7 && versions.muon == 3 && versions.ecal == 4);
    versions.scifi = 9;
    ck_assert_int_eq(bank_versions_check(&versions, &nominal.files, &err), STATUS_USAGE);
    ASSERT_CONTAINS(err.message, "no SciFi bank version 9");
}
END_TEST

static void assert_refused(GeometryFile file)
{
    Error err;
    ck_assert_int_eq(read_all(&nominal, &err), STATUS_FAILED);
    ASSERT_CONTAINS(err.message, GEOMETRY_FILE_NAMES[file]);
}

START_TEST(a_file_that_is_cut_short_or_too_long_or_another_is_refused_by_name)
{
    make_nominal(&nominal, -1, _i);
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++) {
        Bytes *bytes = &nominal.files.files[file];
        const size_t size = bytes->size, sizes[] = {0, 3, size / 2, size - 1, size + 2};
        bytes_append_zeros(bytes, 2);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            bytes->size = sizes[i];
            assert_refused(file);
        }
        bytes->size = size;
        const Bytes own = *bytes;
        *bytes = nominal.files.files[(file + 1) % N_GEOMETRY_FILES];
        assert_refused(file);
        *bytes = own;
    }
}
END_TEST

START_TEST(muon_files_of_two_versions_are_refused)
{
    make_nominal(&nominal, -1, false);
    make_nominal(&real, -1, true);
    const Bytes own = nominal.files.files[GEOMETRY_MUON];
    nominal.files.files[GEOMETRY_MUON] = real.files.files[GEOMETRY_MUON];
    real.files.files[GEOMETRY_MUON] = own;
    assert_refused(GEOMETRY_MUON);
}
END_TEST

/* Most changes land early in a file, where its counts and indices are. The sanitizers watch the readers. */
START_TEST(a_file_with_an_absurd_word_is_refused_by_name)
{
    uint64_t seed = 4;
    make_nominal(&nominal, -1, _i);
    for (GeometryFile file = GEOMETRY_UT_BOARDS; file < N_GEOMETRY_FILES; file++) {
        const Bytes *bytes = &nominal.files.files[file];
        int n_refused = 0;
        for (int trial = 0; trial < 20; trial++) {
            uint32_t *word = (uint32_t *)bytes->data + random_u32(&seed) % (bytes->size / 4 >> trial % 10);
            const uint32_t sound = *word;
            Error err;
            *word = 0x7FC00000 | random_u32(&seed);
            if (read_all(&nominal, &err) != STATUS_OK) {
                ASSERT_CONTAINS(err.message, GEOMETRY_FILE_NAMES[file]);
                n_refused++;
            }
            *word = sound;
        }
        ck_assert_int_ge(n_refused, 5);
    }
}
END_TEST

START_TEST(a_stamp_rebuilds_its_nominal_detector)
{
    Error err;
    GeometryStamp written, read;
    uint32_t hashes[N_GEOMETRY_FILES];
    Bytes body = {0};
    const DetectorSettings settings = {1, {0.5f, -1}, {7, 4, 4, .ut = 3, .scifi = 7, .muon = 2, .ecal = 6}};
    geometry_free(&real.files);
    ASSERT_OK(nominal_geometry(&settings, &real.files, &err));
    ASSERT_OK(geometry_stamp_make(&real.files, &settings.versions, &written, &err));
    bank_append(&body, BANK_TEST, 1, 0, "some other test", 15);
    ck_assert(!geometry_stamp_find(cursor_over(body.data, body.size), &read));
    geometry_stamp_append(&body, &written);
    ck_assert(geometry_stamp_find(cursor_over(body.data, body.size), &read));
    bytes_free(&body);

    geometry_free(&real.files);
    ASSERT_OK(nominal_geometry(&read.settings, &real.files, &err));
    ASSERT_OK(geometry_fingerprint(&real.files, hashes, &err));
    ck_assert_mem_eq(hashes, written.hashes, sizeof hashes);
    real.files.files[GEOMETRY_SCIFI].data[5000] ^= 1;
    ASSERT_OK(geometry_fingerprint(&real.files, hashes, &err));
    ck_assert_int_eq(geometry_first_difference(hashes, read.hashes), GEOMETRY_SCIFI);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_scifi_cell_is_found_from_its_centre);
    tcase_add_test(tests, the_other_polarity_reverses_the_field_integral);
    tcase_add_test(tests, a_geometry_refuses_versions_that_it_cannot_carry);
    tcase_add_loop_test(tests, a_file_that_is_cut_short_or_too_long_or_another_is_refused_by_name, 0, 2);
    tcase_add_test(tests, muon_files_of_two_versions_are_refused);
    tcase_add_loop_test(tests, a_file_with_an_absurd_word_is_refused_by_name, 0, 2);
    tcase_add_test(tests, a_stamp_rebuilds_its_nominal_detector);
    if (!have_data())
        return;
    tcase_add_test(tests, nominal_trackers_are_those_of_lhcb);
    tcase_add_test(tests, nominal_field_tables_are_near_those_of_lhcb);
    tcase_add_test(tests, nominal_calorimeter_is_that_of_lhcb);
    tcase_add_test(tests, nominal_muon_tiles_are_near_those_of_lhcb);
    tcase_add_test(tests, a_line_finds_the_muon_pad_that_it_meets);
}
