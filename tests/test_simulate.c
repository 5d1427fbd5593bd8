/* winnow simulate, as its users run it. */
#include "formats/bank_kinds.h"
#include "formats/geometry_stamp.h"
#include "formats/mdf.h"
#include "formats/truth.h"
#include "simulation/event.h"
#include "simulation/processes.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

static Bytes simulate(const char *options)
{
    const char *path = scratch_path("events.mdf");
    const Outcome outcome = winnow("simulate --output-file %s %s", path, options);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    ck_assert_str_eq(outcome.out, "");
    return read_whole(path);
}

/* False at the end of the file. */
static bool next_body(const Bytes *file, size_t *offset, Cursor *body)
{
    MdfHeader header;
    if (*offset == file->size)
        return false;
    ck_assert(mdf_header_read(file->data + *offset, &header));
    ck_assert_uint_le(*offset + header.size, file->size);
    *body = cursor_over(file->data + *offset + header.header_size, header.size - header.header_size);
    *offset += header.size;
    return true;
}

static Cursor first_body(const Bytes *file)
{
    size_t offset = 0;
    Cursor body;
    ck_assert(next_body(file, &offset, &body));
    return body;
}

static void read_truth(Cursor body, Truth *truth)
{
    Error err;
    SortedBanks sorted = {0};
    ASSERT_OK(banks_sort(&sorted, body, ~0U, &err));
    ck_assert_uint_eq(sorted.marks, 0);
    for (BankKind kind = KIND_TRUTH_PARTICLES; kind <= KIND_TRUTH_PVS; kind++) {
        uint32_t *packed = calloc(banks_packed_words(&sorted, kind), sizeof *packed);
        banks_pack(&sorted, kind, packed);
        ASSERT_OK((kind == KIND_TRUTH_PVS ? truth_read_pvs : truth_read_particles)(truth, packed, &err));
        free(packed);
    }
    banks_free(&sorted);
}

/* The headers and payloads of all banks of one type. */
static Bytes banks_of(Cursor body, uint8_t type)
{
    Bytes banks = {0};
    for (Bank bank; bank_next(&body, &bank);)
        if (bank.type == type)
            bank_append(&banks, bank.type, bank.version, bank.source, bank.payload, bank.size);
    return banks;
}

/* Frees both. */
static bool same_bytes(Bytes one, Bytes other)
{
    const bool same =
        one.size == other.size && (one.size == 0 || memcmp(one.data, other.data, one.size) == 0);
    bytes_free(&one);
    bytes_free(&other);
    return same;
}

START_TEST(a_seed_gives_the_same_bytes_on_any_number_of_threads_and_in_parts)
{
    ck_assert(
        same_bytes(simulate("-n 50 --pileup 2 --seed 5 -t 1"), simulate("-n 50 --pileup 2 --seed 5 -t 7")));
    ck_assert(!same_bytes(simulate("-n 2 --seed 5"), simulate("-n 2 --seed 6")));
    Bytes joined = simulate("-n 3 --process b2kpi"), rest = simulate("-n 2 --process b2kpi --first-event 4");
    bytes_append(&joined, rest.data, rest.size);
    bytes_free(&rest);
    ck_assert(same_bytes(joined, simulate("-n 5 --process b2kpi")));
}

START_TEST(leaving_banks_out_changes_no_other)
{
    static const uint8_t KEPT[] = {BANK_ODIN,  BANK_VELO_RETINA, BANK_UT,
                                   BANK_SCIFI, BANK_MUON,        BANK_ECAL_PACKED};
    static const uint8_t DROPPED[] = {BANK_VELO_SUPERPIXEL, BANK_TRUTH_PARTICLES, BANK_TRUTH_PVS};
    Bytes full = simulate("-n 1"), lean = simulate("-n 1 --no-truth --no-superpixels");
    for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
        ck_assert(!same_bytes(banks_of(first_body(&lean), KEPT[i]), (Bytes){0}));
        ck_assert(same_bytes(banks_of(first_body(&lean), KEPT[i]), banks_of(first_body(&full), KEPT[i])));
    }
    for (size_t i = 0; i < COUNT_OF(DROPPED); i++) {
        ck_assert(same_bytes(banks_of(first_body(&lean), DROPPED[i]), (Bytes){0}));
        ck_assert(!same_bytes(banks_of(first_body(&full), DROPPED[i]), (Bytes){0}));
    }
    bytes_free(&full);
    bytes_free(&lean);
}

START_TEST(a_written_geometry_gives_the_same_file_as_its_options)
{
    const char *detector = "--polarity up --beam 1,-0.5 --bank-versions run3", *folder = scratch_path("up");
    ck_assert_int_eq(winnow("geometry %s %s", folder, detector).status, 0);
    Bytes file = simulate(text_of("-n 2 %s", detector));
    GeometryStamp stamp;
    ck_assert(geometry_stamp_find(first_body(&file), &stamp));
    ck_assert(stamp.settings.polarity == 1 && stamp.settings.beam.y == -0.5f);
    ck_assert_mem_eq(&stamp.settings.versions, &RUN3_BANK_VERSIONS, sizeof(BankVersions));
    Truth truth = {0};
    read_truth(first_body(&file), &truth);
    ck_assert_double_eq_tol(ITEMS(TruthPv, truth.pvs)->x, 1, 0.15);
    truth_free(&truth);
    ck_assert(same_bytes(file, simulate(text_of("-n 2 -g %s --bank-versions run3", folder))));

    const Outcome mismatch = winnow("simulate -g %s --bank-versions ut=3 --output-file /dev/null", folder);
    ck_assert_int_eq(mismatch.status, 2);
    ASSERT_CONTAINS(mismatch.err, "ut_boards.bin");
    ck_assert_int_eq(winnow("simulate -g %s --output-file %s/polarity.bin", folder, folder).status, 2);
}

static void assert_consistent(const TruthParticle *particle, uint32_t key_before)
{
    ck_assert(particle->key + 1 > key_before + 1 && particle->mother_key <= particle->key);
    ck_assert_double_eq_tol(particle->pt * cosh((double)particle->eta), particle->p, 1e-5 * particle->p);
    ck_assert(particle->is_long == (particle->has_velo && particle->has_scifi));
    ck_assert(particle->is_downstream == (particle->has_ut && particle->has_scifi));
    ck_assert(!particle->has_velo || particle->n_hits[TRUTH_VELO] >= 3);
    ck_assert(!particle->has_scifi || particle->n_hits[TRUTH_SCIFI] >= 6);
    ck_assert(particle->charge != 0);
}

START_TEST(each_signal_shows_in_the_truth_with_its_origin)
{
    const Process *process = &PROCESSES[_i];
    const int32_t parent = process->chain->parent;
    Bytes file = simulate(text_of("-n 10 --pileup 0 --process %s", process->name));
    Truth truth = {0};
    uint32_t n_signal = 0;
    size_t offset = 0;
    for (Cursor body; next_body(&file, &offset, &body);) {
        read_truth(body, &truth);
        ck_assert_uint_eq(N_ITEMS(TruthPv, truth.pvs), 1);
        for (uint32_t i = 0; i < N_ITEMS(TruthParticle, truth.particles); i++) {
            const TruthParticle *particle = ITEMS(TruthParticle, truth.particles) + i;
            assert_consistent(particle, i ? particle[-1].key : UINT32_MAX);
            if (!particle->from_signal)
                continue;
            n_signal++;
            ck_assert_int_eq(particle->from_beauty, pid_has_quark(parent, 5));
            ck_assert_int_eq(particle->from_charm, pid_has_quark(parent, 4));
            ck_assert_int_eq(particle->from_strange, pid_is_long_lived_strange(parent));
            ck_assert_int_eq(abs(particle->origin_pid), particle->from_strange ? 999999 : parent);
        }
    }
    /* Photons leave no hits. */
    ck_assert(process->chain->daughters[0] == PID_PHOTON ? n_signal == 0 : n_signal >= 15);
    truth_free(&truth);
    bytes_free(&file);
}

START_TEST(no_collision_and_ten_times_the_usual_both_work)
{
    Truth truth = {0};
    Bytes empty = simulate("-n 1 --pileup 0"), busy = simulate("-n 1 --pileup 76");
    read_truth(first_body(&empty), &truth);
    ck_assert(truth.pvs.size == 0 && truth.particles.size == 0);
    read_truth(first_body(&busy), &truth);
    ck_assert_double_eq_tol(N_ITEMS(TruthPv, truth.pvs), 76, 30);
    ck_assert_double_eq_tol(N_ITEMS(TruthParticle, truth.particles), 9700, 5000);
    truth_free(&truth);
    bytes_free(&empty);
    bytes_free(&busy);
}

START_TEST(the_gun_fires_what_it_is_told_in_any_direction)
{
    Truth truth = {0};
    Bytes file = simulate(
        "-n 1 --process gun --gun-particle mu- --gun-count 3 --gun-p 20000 --gun-eta 3 --gun-phi 1,1.5");
    read_truth(first_body(&file), &truth);
    ck_assert_uint_eq(ITEMS(TruthPv, truth.pvs)->n_tracks, 3);
    for (int i = 0; i < 3; i++) {
        const TruthParticle *muon = ITEMS(TruthParticle, truth.particles) + i;
        ck_assert(muon->pid == PID_MUON && muon->charge == -1 && muon->from_signal);
        ck_assert(fabsf(muon->p - 20000) < 0.01f && fabsf(muon->eta - 3) < 1e-5f && muon->phi > 1 &&
                  muon->phi < 1.5f);
    }
    truth_free(&truth);
    bytes_free(&file);
    static const char *const EXTREMES[] = {
        "e- --gun-p 1,7e6 --gun-eta -12,12", "p --gun-p 1,7e6 --gun-eta -12,12",
        "gamma --gun-p 1,7e6 --gun-eta -12,12", "Z --gun-p 1 --gun-eta 0", "K+ --gun-p 1,100 --gun-eta 0"};
    for (size_t i = 0; i < COUNT_OF(EXTREMES); i++) {
        file = simulate(text_of("-n 3 --process gun --gun-count 200 --gun-particle %s", EXTREMES[i]));
        bytes_free(&file);
    }
}

START_TEST(wrong_usage_is_refused_before_anything_is_written)
{
    static const char *const CASES[][2] = {
        {"--process b2kpii", "did you mean \"b2kpi\""},
        {"--process gun --gun-particle mu", "did you mean \"mu"},
        {"--gun-p 5000", "need --process gun"},
        {"--process gun --gun-p 5000,10", "--gun-p"},
        {"--process gun --gun-eta 2,", "--gun-eta"},
        {"--pileup -1", "--pileup"},
        {"--events 0", "--events"},
        {"--bank-versions scifi=9", "SciFi"},
        {"-g somewhere --polarity up", "the folder gives both"},
    };
    const char *path = scratch_path("never.mdf");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Outcome outcome = winnow("simulate --output-file %s %s", path, CASES[i][0]);
        ck_assert_int_eq(outcome.status, 2);
        ASSERT_CONTAINS(outcome.err, CASES[i][1]);
    }
    ASSERT_CONTAINS(winnow("simulate").err, "--output-file");
    ASSERT_CONTAINS(winnow("simulate --output-file %s -g %s", path, scratch_path("absent")).err, "absent/");
    ck_assert_int_ne(access(path, F_OK), 0);
}

START_TEST(a_full_disk_ends_all_threads_and_leaves_no_file)
{
    const Outcome outcome =
        shell(text_of("ulimit -f 200; %s simulate -n 1000000 -t 3 --pileup 1 --output-file %s",
                      WINNOW_EXECUTABLE, scratch_path("cut.mdf")));
    ck_assert_int_eq(outcome.status, 1);
    ASSERT_CONTAINS(outcome.err, "cut.mdf: cannot write");
    ck_assert_int_ne(shell(text_of("ls %s*", scratch_path("cut.mdf"))).status, 0);
}

START_TEST(a_signal_ends_the_run_and_keeps_whole_records)
{
    const char *path = scratch_path("long.mdf");
    const Outcome outcome =
        shell(text_of("%s simulate -n 10000000 -t 2 --pileup 1 --output-file %s & "
                      "until [ -s %s.partial-$! ]; do sleep 0.02; done; kill -TERM $!; wait $!; "
                      "echo $?; mv %s.partial-$! %s.kept",
                      WINNOW_EXECUTABLE, path, path, path, path));
    ck_assert_str_eq(outcome.out, "1\n");
    ck_assert_int_ne(access(path, F_OK), 0);
    Bytes file = read_whole(text_of("%s.kept", path));
    size_t offset = 0, count = 0;
    for (Cursor body; next_body(&file, &offset, &body);)
        count++;
    ASSERT_CONTAINS(outcome.err, text_of("interrupted after %zu events", count));
    bytes_free(&file);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_seed_gives_the_same_bytes_on_any_number_of_threads_and_in_parts);
    tcase_add_test(tests, leaving_banks_out_changes_no_other);
    tcase_add_test(tests, a_written_geometry_gives_the_same_file_as_its_options);
    /* All but the first and the last are signals. */
    tcase_add_loop_test(tests, each_signal_shows_in_the_truth_with_its_origin, 1, (int)N_PROCESSES - 1);
    tcase_add_test(tests, no_collision_and_ten_times_the_usual_both_work);
    tcase_add_test(tests, the_gun_fires_what_it_is_told_in_any_direction);
    tcase_add_test(tests, wrong_usage_is_refused_before_anything_is_written);
    tcase_add_test(tests, a_full_disk_ends_all_threads_and_leaves_no_file);
    tcase_add_test(tests, a_signal_ends_the_run_and_keeps_whole_records);
}
