/* Each line of the full menu accepts a candidate just inside all its cuts, and none just outside one of them.
 * The nine that need only the VELO are in test_lines_velo.c. */
#include "algorithms/lines/candidates.h"
#include "base/text.h"
#include "tests/support/built_events.h"

#include <stdlib.h>

/* "name=a/b/c/d": the line accepts with a and c, and rejects with b and d. The others keep their first value.
 */
#define ZV " z=-341/-342"
#define ZP " pv_z=-341/-342"
#define OS " charge=0/2/0/-2"
#define SS " charge=2/0/-2"
#define MUMU " is_dimuon=1/0"
#define D_CUTS                                                                                       \
    OS ZV ZP " chi2=19.9/20 doca=.199/.2 pt=2001/2000 min_pt=801/800 min_ip=.061/.06 ctau=.061/.06 " \
             "eta=2.01/2/4.99/5"
#define D_MASS "=1765/1764/1964/1965"
#define KS " chi2=9.9/10 min_ip_chi2=101/100 ip=.29/.3 m_pipi=401/400/599/600" ZV ZP
#define HIGH_MASS MUMU OS ZV ZP " chi2=24.9/25/.01/0 min_pt=300/299 min_p=6000/5999 doca=.2/.201"
#define NO_IP                                                                                            \
    MUMU ZV " min_chi2_ndof=.1/0 max_chi2_ndof=3/3.1 fast_pt=2000/1999 slow_pt=500/499 min_p=5000/4999 " \
            "pt=1001/1000 doca=.3/.31 chi2=9/9.1/.01/0"
#define DY MUMU ZP " min_pt=1200/1199 min_p=15000/14999 max_track_eta=4.9/4.91 doca=.15/.151 chi2=16/16.1/0"
#define DISPLACED MUMU ZV " min_ip_chi2=6/5.9 min_pt=501/500 chi2=5.9/6/.01/0 eta=2.01/2/4.99/5"
#define EE " is_dielectron=1/0 doca=.081/.082 chi2=7.3/7.4" ZV
#define PROMPT_EE EE " sum_brem_pt=1001/1000 min_ip_chi2=1.9/2/-1 min_brem_pt=501/500"
#define DISPLACED_EE EE " sum_brem_pt=1001/1000 min_ip_chi2=2.1/2"
#define SLICE(id, k, mass)                                                                           \
    {id, "LowMassNoipDielectron_massSlice" k "_prompt", OS PROMPT_EE mass, 1, 0.3},                  \
        {(id) + 1, "LowMassNoipDielectron_SS_massSlice" k "_prompt", SS PROMPT_EE mass, 1, 0.02},    \
        {(id) + 8, "LowMassNoipDielectron_massSlice" k "_displaced", OS DISPLACED_EE mass},          \
    {                                                                                                \
        (id) + 9, "LowMassNoipDielectron_SS_massSlice" k "_displaced", SS DISPLACED_EE mass, 1, 0.02 \
    }
#define CHARM ZV ZP " chi2=19.9/20 doca=.199/.2 min_pt=251/250 min_p=2001/2000 min_ip_chi2=4.1/4"
#define RICH " pt=500/499 chi2_ndof=2/2.1"

static const struct {
    uint32_t id;
    const char *name, *values;
    double pre_scaler, post_scaler; /* 0 for 1 */
} CASES[] = {
    {1, "TwoTrackMVACharmXSec", CHARM " pt=1499/1500 response=.71/.7 m_kpi=1964/1965/700 m_pik=3000"},
    {1, "TwoTrackMVACharmXSec", CHARM " pt=1500 response=.924/.9238 m_pik=1964/1965 m_kpi=3000"},
    /* At 4 GeV the curve is at 7.4 exp(1/4 + 1.248 * 22/26) = 27.3. */
    {2, "TrackMVA", ZP " chi2_ndof=2.4/2.5 pt=4296/4280 ip_chi2=27.4/27.2"},
    {2, "TrackMVA", "pt=30000/2000 ip_chi2=7.5/7.4"},
    {3, "TwoTrackMVA",
     ZV ZP " chi2=19.9/20 doca=.199/.2 min_pt=201/200 min_ip_chi2=4.1/4 pt=1001/1000 eta=2.01/2/4.99/5 "
           "m_corrected=1001/1000 response=.96/.95 model_threshold=.95"},
    {4, "D2KK", D_CUTS " m_kk" D_MASS},
    {5, "D2KPi", D_CUTS " m_kpi" D_MASS},
    {5, "D2KPi", D_CUTS " m_pik" D_MASS},
    {6, "D2PiPi", D_CUTS " m_pipi" D_MASS},
    {7, "KsToPiPi", KS},
    {8, "KsToPiPiDoubleMuonMisID", KS MUMU " min_p=10000/9999"},
    {9, "TwoTrackKs",
     ZV ZP
     " chi2=19.9/20/.01/0 m_pipi=456/455/544/545 eta=2.01/2/4.19/4.2 dira=.991/.99 cos_opening=.991/.99 "
     "pt=2501/2500 min_pt=471/470 min_p=5001/5000 min_ip_chi2=51/50 fast_ip=.73/.71 slow_ip=2 ip=2"},
    {10, "TwoKs",
     "min_chi2=.01/0 max_chi2=19.9/20 min_m_pipi=456/455 max_m_pipi=544/545 min_eta=2.01/2 max_eta=4.19/4.2 "
     "min_dira=.991/.99 min_cos_opening=.991/.99 min_pt=1151/1150 min_track_pt=426/425 min_track_p=3001/3000 "
     "min_track_ip_chi2=15.1/15 min_ip_ratio=.231/.23"},
    {11, "L02PPi",
     "fast_pt=451/450 fast_ip_chi2=12.1/12 fast_ip=.081/.08 slow_pt=81/80 slow_ip_chi2=32.1/32 "
     "slow_ip=.21/.2 doca=.49/.5 chi2=15.9/16 pt=501/500 m_ppi=1139/1140 z=-79/-80/649/650 dz=12.1/12 "
     "drho=2.1/2 fd_chi2=181/180 dira=.99971/.9997"},
    {12, "OneMuonTrackLine", "chi2_ndof_x=.99/1 chi2_ndof_y=.29/.3", 1, 0.001},
    {13, "SingleHighPtMuon", "is_muon=1/0 pt=6001/6000 p=6001/6000 chi2_ndof=99/100 z=-340/-341"},
    {14, "SingleHighPtMuonNoMuID", "pt=8001/8000 p=6001/6000 chi2_ndof=99/100 z=-340/-341", 0.05},
    {15, "LowPtMuon", ZP " is_muon=1/0 pt=80/79 ip=4/3.9 ip_chi2=7.4/7.3 chi2_ndof=100/101"},
    {16, "DiMuonHighMass", HIGH_MASS " m_mumu=2700/2699"},
    {17, "DiMuonLowMass",
     MUMU OS ZV ZP " min_ip_chi2=4/3.9 min_pt=500/499 min_p=3000/2999 doca=.2/.201 chi2=24.9/25/.01/0"},
    {18, "DiMuonSoft",
     MUMU OS " chi2=1/0 m_mumu=399/400/476/475/599/600 min_ip_chi2=100/99 eta=.1/0 x=2.41/2.39 y=1.8 "
             "z=-374/-375/634/635 doca=.099/.1 ip=.39/.41 dz=10 sin2_opening=4.1e-6/4e-6"},
    {19, "LowPtDiMuon",
     MUMU OS ZV ZP " m_mumu=221/220 min_ip=.1/.099 min_ip_chi2=1/.9 min_pt=81/80 min_p=3001/3000 "
                   "doca=.199/.2 chi2=24.9/25/.01/0"},
    {20, "TrackMuonMVA", ZP " is_muon=1/0 chi2_ndof=99/100 pt=4000/3984 ip_chi2=27.4/27.2"},
    {21, "DiMuonNoIP", OS NO_IP},
    {22, "DiMuonNoIP_ss", SS NO_IP, 1, 0.1},
    {23, "DiMuonDrellYan_VLowMass", OS DY " m_mumu=2900/2899/5000/5001", 0.2},
    {24, "DiMuonDrellYan_VLowMass_SS", SS DY " m_mumu=2900/2899/5000/5001", 0.2},
    {25, "DiMuonDrellYan", OS DY " m_mumu=5000/4999/250000/250001"},
    {26, "DiMuonDrellYan_SS", SS DY " m_mumu=5000/4999/250000/250001"},
    {27, "DisplacedDiMuon", DISPLACED " charge=2 m_mumu=215/214"},
    /* At 3 GeV this one is at 3 exp(1/4 + 1.248 * 23/26) = 11.6. */
    {28, "TrackElectronMVA", ZP " is_electron=1/0 chi2_ndof=2.4/2.5 brem_pt=3000/2950 ip_chi2=11.7/11.6"},
    {29, "SingleHighPtElectron", ZV " is_electron=1/0 brem_pt=6001/6000 chi2_ndof=99/100"},
    {30, "DisplacedDielectron", EE OS ZP " min_ip_chi2=7.5/7.4 min_brem_pt=501/500"},
    {31, "DisplacedLeptons", ZP " rows=2/1 ip_chi2=7.5/7.4 is_electron=1/0 brem_pt=1001/1000"},
    {31, "DisplacedLeptons", "rows=2/1 ip_chi2=7.5 is_muon=1/0 pt=1001/1000 brem_pt=2000"},
    {32, "SingleHighEt", "et=15001/15000"},
    {33, "Bs2GammaGamma", "min_et=2501/2500 min_seed_fraction=.61/.6 m=3001/3000/7999/8000 pt=1001/1000"},
    {34, "Pi02GammaGamma",
     "min_et=401/400 min_seed_fraction=.71/.7 m=51/50/299/300 pt=1401/1400 eta=3 n_pvs=1/2", 0.05},
    SLICE(35, "1", " m_ee=6/5/29/30"),
    SLICE(37, "2", " m_ee=31/30/99/100"),
    SLICE(39, "3", " m_ee=101/100/199/200"),
    SLICE(41, "4", " m_ee=201/200/299/300"),
    {52, "TAEPassthrough", "is_time_alignment=1/0"},
    {58, "RICH1Alignment",
     RICH " p=30000/29999 eta=1.61/1.6/2.03/2.04 phi=.51/.5/-.79/-.8/2.31/2.3/-2.64/2.65"},
    {59, "RICH2Alignment",
     RICH " p=60000/59999 eta=2.66/2.65/2.79/2.8 phi=.56/.55/-.64/-.65/2.5/2.49/-2.58/2.59"},
    {61, "D2KPiAlignment", D_CUTS " m_kpi" D_MASS},
    {64, "DiMuonHighMassAlignment", HIGH_MASS " m_mumu=9000/8999"},
    {65, "DiMuonJpsiMassAlignment", HIGH_MASS " m_mumu=2500/2499"},
    {66, "DisplacedDiMuonAlignment", DISPLACED OS " m_mumu=2700/2699"},
};

enum { MAX_NAMES = 200, MAX_TRIALS = 2000, MAX_ROWS = 2, ROWS_NAME = 0 };

/* One event's candidate, and what its line should say. */
typedef struct {
    float values[MAX_NAMES];
    uint32_t id, changed;
    bool accepts;
} Trial;

static const char *names[MAX_NAMES + 1] = {"rows"};
static uint32_t n_names = 1, n_trials;
static Trial trials[MAX_TRIALS];

#define PARAMETERS(X)                                                   \
    X(HOST_INPUT, Odin, odin, "the event's number is the trial's")      \
    X(HOST_OUTPUT, float, candidates, "the variables of all the kinds") \
    X(HOST_OUTPUT, uint32_t, n_candidates, "for each event")
DECLARE_PARAMETERS(PARAMETERS);

static void set_sizes(Call *call, const Parameters *a)
{
    call_size_shares(call, ARG_candidates, MAX_ROWS * n_names + VECTOR_SLACK);
    call_size_per_event(call, ARG_n_candidates);
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const Trial *trial = &trials[a->odin[event].event_low];
        for (uint32_t i = 0; i < MAX_ROWS * n_names; i++)
            SHARE(a->candidates, event)[i] = trial->values[i / MAX_ROWS];
        a->n_candidates[event] = (uint32_t)trial->values[ROWS_NAME];
    }
    return STATUS_OK;
}

ALGORITHM(given, PARAMETERS, .description = "Offers lines the trials", .variables = names,
          .set_sizes = set_sizes, .run = run)

static uint32_t name_index(const char *name)
{
    uint32_t i = 0;
    while (i < n_names && !text_equals(names[i], name))
        i++;
    ck_assert_uint_lt(i, MAX_NAMES);
    if (i == n_names)
        names[n_names++] = name;
    return i;
}

static void add_trials(uint32_t id, const char *values)
{
    Trial base = {.values = {1}, .id = id};
    for (int is_varying = 0; is_varying < 2; is_varying++) {
        for (char *next = (char *)values; *(next += strspn(next, " "));) {
            Trial trial = base;
            trial.changed = name_index(text_of("%.*s", (int)strcspn(next, "="), next));
            next = strchr(next, '=');
            for (int k = 0; *next == '=' || *next == '/'; k++) {
                trial.values[trial.changed] = strtof(next + 1, &next);
                trial.accepts = k % 2 == 0;
                ck_assert_uint_lt(n_trials, MAX_TRIALS);
                if (is_varying)
                    trials[n_trials++] = trial;
                else if (k == 0)
                    base = trial;
            }
        }
    }
}

/* The menu without scalers, on the trials. */
static const char *trial_sequence(void)
{
    const char *lines = "'Hlt1Passthrough': {'pre_scaler': 1}";
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        if (i == 0 || CASES[i].id != CASES[i - 1].id)
            lines = text_of("%s, 'Hlt1%s': {'candidates': 'given', 'pre_scaler': 1, 'post_scaler': 1}", lines,
                            CASES[i].name);
    return json_of(text_of("{'include': ['hlt1_pp_menu'], 'lines': {%s},"
                           "'algorithms': {'given': {}, 'sel_reports': null, 'lumi_summary': null}}",
                           lines));
}

START_TEST(each_line_fires_just_inside_its_cuts_and_not_just_outside)
{
    for (const Algorithm *algorithm = algorithm_first(); algorithm; algorithm = algorithm->next)
        for (const char *const *name = algorithm->variables; name && *name; name++)
            name_index(*name);
    n_trials = 0;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        add_trials(CASES[i].id, CASES[i].values);
    RunSettings settings = nominal_settings(trial_sequence(), numbered_events("in.mdf", n_trials));
    settings.output_file = scratch_path("out.mdf");
    trigger_run(&settings);
    Bytes written = read_bodies(settings.output_file);
    ck_assert_uint_eq(written.size / sizeof(Bytes), n_trials);
    for (uint32_t i = 0; i < n_trials; i++) {
        const Trial *trial = &trials[i];
        const Bank reports = bank_of_type((const Bytes *)written.data + i, BANK_DEC_REPORTS);
        ck_assert_msg((bank_word(reports, 2 + trial->id) & 1) == trial->accepts,
                      "line %u is wrong at %s = %g", trial->id, names[trial->changed],
                      trial->values[trial->changed]);
    }
    bodies_free(&written);
}
END_TEST

START_TEST(the_lines_have_their_ids_scalers_and_routing_bits)
{
    Error err;
    Run planned;
    const RunSettings settings = trigger_settings("hlt1_pp_default", NULL);
    ASSERT_OK(run_plan(&planned, &settings, &err));
    const Line *lines = planned.plan.lines;
    ck_assert_uint_eq(planned.plan.n_lines, 66);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Line *line = &lines[CASES[i].id - 1];
        ck_assert_str_eq(line->name + strlen("Hlt1"), CASES[i].name);
        ck_assert_double_eq(line->scalers[0], CASES[i].pre_scaler > 0 ? CASES[i].pre_scaler : 1);
        ck_assert_double_eq(line->scalers[1], CASES[i].post_scaler > 0 ? CASES[i].post_scaler : 1);
    }
    ck_assert_str_eq(lines[51 - 1].name, "Hlt1Passthrough");
    ck_assert_str_eq(lines[60 - 1].name, "Hlt1BeamGas");
    ck_assert_str_eq(lines[41 - 1].scaler_labels[1], "lowmass_noip_dielectron_line_post");
    ck_assert_uint_eq(lines[11 - 1].routing_bits[0], 1 << 14); /* the Lambda is physics */
    ck_assert_uint_eq(lines[64 - 1].routing_bits[0], 1 << 3 | 1 << 4 | 1 << 14);
    uint32_t n_waits = 0;
    for (uint32_t s = 0; s < planned.plan.n_steps; s++)
        n_waits += planned.plan.steps[s].kind == STEP_WAIT;
    ck_assert_uint_eq(n_waits, 1);
    run_close(&planned);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_line_fires_just_inside_its_cuts_and_not_just_outside);
    tcase_add_test(tests, the_lines_have_their_ids_scalers_and_routing_bits);
}
