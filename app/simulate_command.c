/* winnow simulate: writes simulated events as an MDF file. */
#include "app/detector_options.h"
#include "base/clock.h"
#include "base/cores.h"
#include "base/text.h"
#include "simulation/production.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

static const double USUAL_PILEUP = 7.6, MAX_PILEUP = 500, SECONDS_BETWEEN_REPORTS = 0.2;

typedef struct {
    const char *particle, *p, *eta, *phi;
    uint64_t count;
} GunOptions;

typedef struct {
    uint64_t n_events, first_event, seed, n_threads;
    const char *process, *output, *folder;
    double pileup; /* negative if not given */
    bool no_truth, no_superpixels;
    DetectorOptions detector;
    GunOptions gun;
} Request;

/* `text` is one number, or the two ends with a comma between. */
static Status parse_range(const char *text, double low, double high, Range *range, Error *err)
{
    char first[64];
    if (!text)
        return STATUS_OK;
    const size_t length = strcspn(text, ",");
    if (length >= sizeof first)
        return FAIL_USAGE(err, "longer than a number");
    snprintf(first, sizeof first, "%.*s", (int)length, text);
    TRY(text_to_number(first, low, high, &range->low, err));
    return text_to_number(text[length] ? text + length + 1 : text, range->low, high, &range->high, err);
}

static Status load_gun(const GunOptions *given, Gun *gun, Error *err)
{
    *gun = (Gun){-PID_MUON, given->count ? (uint32_t)given->count : 1, {3e3, 100e3}, {2, 5}, {-M_PI, M_PI}};
    if (given->particle)
        TRY_AT(species_named(given->particle, &gun->pid, err), err, "--gun-particle");
    TRY_AT(parse_range(given->p, 1, 7e6, &gun->p, err), err, "--gun-p");
    TRY_AT(parse_range(given->eta, -12, 12, &gun->eta, err), err, "--gun-eta");
    TRY_AT(parse_range(given->phi, -2 * M_PI, 2 * M_PI, &gun->phi, err), err, "--gun-phi");
    return STATUS_OK;
}

static Status choose_settings(const Request *request, SimulationSettings *settings, Error *err)
{
    *settings = (SimulationSettings){.seed = request->seed,
                                     .with_truth = !request->no_truth,
                                     .with_superpixels = !request->no_superpixels};
    Generator *generator = &settings->generator;
    TRY_AT(process_named(request->process, &generator->process, err), err, "--process");
    const GunOptions *gun = &request->gun;
    if (!generator->process->is_gun && (gun->particle || gun->p || gun->eta || gun->phi || gun->count))
        return FAIL_USAGE(err, "the --gun options need --process gun");
    generator->pileup = request->pileup >= 0         ? request->pileup
                        : generator->process->is_gun ? 0
                                                     : USUAL_PILEUP;
    return load_gun(gun, &generator->gun, err);
}

/* The caller frees the geometry, even on failure. */
static Status choose_detector(const Request *request, Geometry *geometry, BankVersions *versions, Error *err)
{
    DetectorSettings settings = nominal_defaults();
    if (request->folder && (request->detector.polarity || request->detector.beam))
        return FAIL_USAGE(
            err, "--polarity and --beam are for the nominal detector; with -g, the folder gives both");
    if (request->folder)
        TRY(bank_versions_for(geometry, &settings.versions, err));
    TRY(detector_options_apply(&request->detector, &settings, err));
    *versions = settings.versions;
    if (!request->folder)
        return nominal_geometry(&settings, geometry, err);
    for (GeometryFile file = 0; file < N_GEOMETRY_FILES; file++) {
        char path[PATH_MAX];
        geometry_path(geometry, file, path);
        if (file_is_same(path, request->output))
            return FAIL_USAGE(err, "%s: is part of the geometry, and cannot be the output too", path);
    }
    return STATUS_OK;
}

static _Atomic bool interrupted;

static void note_interrupt(int signal_number)
{
    interrupted = true;
}

typedef struct {
    uint64_t n_events;
    double start, last_report; /* 0 until there is one */
} Progress;

static Status report_progress(uint64_t n_written, void *context, Error *err)
{
    Progress *progress = context;
    const double now = clock_seconds();
    if (interrupted && n_written < progress->n_events)
        return FAIL(err, "interrupted after %" PRIu64 " events", n_written);
    if (now - fmax(progress->start, progress->last_report) >= SECONDS_BETWEEN_REPORTS &&
        isatty(STDERR_FILENO)) {
        const double rate = (double)n_written / (now - progress->start);
        fprintf(stderr, "\rsimulating: %" PRIu64 " of %" PRIu64 " events, %.0f a second, %.0f s left\033[K",
                n_written, progress->n_events, rate, (double)(progress->n_events - n_written) / rate);
        progress->last_report = now;
    }
    return STATUS_OK;
}

static Status write_events(const Request *request, const Simulator *simulator, Error *err)
{
    OutputFile output;
    Progress progress = {request->n_events, clock_seconds()};
    const Production production = {
        simulator, request->first_event, request->n_events, (uint32_t)request->n_threads,
        &output,   report_progress,      &progress};
    /* A second signal ends the program at once. */
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    TRY(output_file_open(&output, request->output, err));
    Status status = production_run(&production, err);
    if (progress.last_report > 0)
        fputs("\r\033[K", stderr);
    if (status == STATUS_OK)
        status = output_file_finish(&output, err);
    output_file_abandon(&output, interrupted);
    if (status != STATUS_OK && interrupted && output.temporary[0] && output.size)
        fprintf(stderr, "winnow: the events so far are in %s\n", output.temporary);
    TRY(status);
    /* Not on standard output, which may be the file. */
    fprintf(stderr, "%s: %" PRIu64 " %s events, %.1f MB, in %.1f s\n", request->output, request->n_events,
            request->process, 1e-6 * (double)output.size, clock_seconds() - progress.start);
    return STATUS_OK;
}

static Status simulate(const Request *request, Error *err)
{
    SimulationSettings settings;
    TRY(choose_settings(request, &settings, err));
    if (!request->output)
        return FAIL_USAGE(err, "simulate: say where the events go, as in --output-file events.mdf");
    Geometry geometry = {.folder = request->folder};
    BankVersions versions;
    Simulator *simulator = NULL;
    Status status = choose_detector(request, &geometry, &versions, err);
    if (status == STATUS_OK)
        status = simulator_create(&settings, &geometry, &versions, &simulator, err);
    geometry_free(&geometry);
    if (status == STATUS_OK)
        status = write_events(request, simulator, err);
    simulator_destroy(simulator);
    return status;
}

static Status run(int argc, char **argv, Error *err)
{
    Request request = {.n_events = 1000,
                       .first_event = 1,
                       .seed = 1,
                       .n_threads = host_core_count(),
                       .process = "minbias",
                       .pileup = -1};
    const Option options[] = {
        {"output-file", 0, "FILE", "the MDF file to write", .text = &request.output},
        {"events", 'n', "N", "how many events (1000)", .count = &request.n_events, .low = 1, .high = 1e15},
        {"seed", 0, "S", "the same seed gives the same bytes (1)", .count = &request.seed, .high = 1e18},
        {"first-event", 0, "N", "the first event's number, to make a sample in parts (1)",
         .count = &request.first_event, .high = 1e18},
        {"process", 0, "NAME", "one of those below (minbias)", .text = &request.process},
        {"pileup", 0, "NU", "mean collisions an event, besides a signal's (7.6; 0 for the gun)",
         .number = &request.pileup, .high = MAX_PILEUP},
        {"geometry", 'g', "FOLDER", "the detector to simulate (the nominal one)", .text = &request.folder},
        DETECTOR_OPTIONS(&request.detector),
        {"no-truth", 0, NULL, "leave out the truth banks", .flag = &request.no_truth},
        {"no-superpixels", 0, NULL, "leave out the VELO's superpixel banks", .flag = &request.no_superpixels},
        {"threads", 't', "N", "threads to use (one a core)", .count = &request.n_threads, .low = 1,
         .high = MAX_PRODUCTION_THREADS},
        {"gun-particle", 0, "NAME", "such as e-, pi+, K-, p~, gamma, KS or J/psi (mu+)",
         .text = &request.gun.particle},
        {"gun-count", 0, "N", "particles an event (1)", .count = &request.gun.count, .low = 1, .high = 5000},
        {"gun-p", 0, "LOW[,HIGH]", "their momentum in MeV, uniform in its logarithm (3000,100000)",
         .text = &request.gun.p},
        {"gun-eta", 0, "LOW[,HIGH]", "their pseudorapidity (2,5)", .text = &request.gun.eta},
        {"gun-phi", 0, "LOW[,HIGH]", "their azimuth in radians (all)", .text = &request.gun.phi},
    };
    bool helped;
    TRY(options_parse(options, COUNT_OF(options),
                      "Usage: winnow simulate --output-file FILE [OPTIONS]\n\n"
                      "Simulates collisions in LHCb, and writes every detector's raw banks and the truth.",
                      argc, argv, NULL, &helped, err));
    if (!helped)
        return simulate(&request, err);
    printf("\nProcesses:\n");
    for (size_t i = 0; i < N_PROCESSES; i++)
        printf("  %-16s %s\n", PROCESSES[i].name, PROCESSES[i].description);
    return STATUS_OK;
}

COMMAND(simulate, "simulate events and write them as an MDF file", run)
