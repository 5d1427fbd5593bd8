/* The trigger's command line, which is Allen's with a few flags more. */
#include "app/trigger_command.h"

#include "app/report.h"
#include "base/text.h"
#include "configuration/sequence_json.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char USAGE[] = "Usage: winnow --sequence NAME --mdf FILE [-g DIR] [OPTIONS]\n"
                            "       winnow COMMAND [--help]\n\n"
                            "Reconstructs LHCb events and keeps those that the sequence's lines select.";
static const char NO_MONITORING[] =
    "winnow has no monitoring and writes no ROOT files; --summary FILE.json has the counts and rates";

typedef struct {
    RunSettings run;
    bool print_config, write_configuration, disable_run_changes, version;
} Flags;

static atomic_int *interrupted;

/* The first signal lets the batches in flight finish; a second ends the process. */
static void on_signal(int number)
{
    *interrupted = number;
}

static void catch_signals(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void print_catalogue(const Command *commands)
{
    puts("\nSequences:");
    for (const Sequence *sequence = BUILT_IN_SEQUENCES; sequence->name; sequence++)
        printf("  %-20s %s\n", sequence->name, sequence->description);
    puts("\nCommands:");
    for (; commands; commands = commands->next)
        printf("  %-20s %s\n", commands->name, commands->description);
    puts("\nExit status: 0 success, 1 failure, 2 wrong usage, 3 finished but some records were damaged.");
}

static Status check_flags(Flags *flags, Error *err)
{
    RunSettings *run = &flags->run;
    struct stat params;
    if (!run->sequence)
        return FAIL_USAGE(err, "give --sequence NAME and --mdf FILE; --help lists the sequences");
    if (!run->mdf && !flags->write_configuration && !flags->print_config)
        return FAIL_USAGE(err, "give the input with --mdf FILE");
    if (run->output_file && strncmp(run->output_file, "tcp://", 6) == 0)
        return FAIL_USAGE(err, "--output-file: winnow cannot send events to a socket yet; name a file");
    if (!flags->disable_run_changes)
        return FAIL_USAGE(
            err,
            "--disable-run-changes 0: winnow cannot reload conditions yet; start it once for each geometry");
    if (run->params && (stat(run->params, &params) != 0 || !S_ISDIR(params.st_mode)))
        return FAIL_USAGE(err, "--params %s: not a folder", run->params);
    const char *junk = getenv("WINNOW_JUNK");
    uint64_t byte;
    if (junk) {
        TRY_AT(text_to_count(junk, 0, 255, &byte, err), err, "WINNOW_JUNK");
        run->junk = (int)byte;
    }
    return STATUS_OK;
}

static void print_properties(const Plan *plan)
{
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        const Node *node = &plan->nodes[plan->order[k]];
        for (uint32_t i = 0; node->entry && i < node->algorithm->n_parameters; i++) {
            char value[4096];
            if (!parameter_is_property(&node->algorithm->parameters[i]))
                continue;
            node_property_text(node, i, value, sizeof value);
            printf(" %s:%s = %s\n", node->name, node->algorithm->parameters[i].name, value);
        }
        if (node->entry && node->on_device)
            printf(" %s:block_dim = %u\n", node->name, node->block_dim);
    }
    for (uint32_t i = 0; i < plan->n_lines; i++) {
        const Entry *line = &plan->sequence->entries[SECTION_LINES][i];
        for (const Setting *setting = line->settings; setting < line->settings + line->n_settings;
             setting++) {
            const char *cut = setting_after(setting, CUT_PREFIX);
            printf(" %s:%s = %s\n", line->name, cut ? cut : setting->key, setting->value);
        }
    }
}

static void print_start(const Run *run)
{
    const RunSettings *settings = &run->settings;
    const DeviceInfo *device = wn_device_info(run->device);
    for (uint32_t i = 0; i < run->input.n_files; i++)
        printf("Opened %s\n", run->input.paths[i]);
    printf("Requested options:\n sequence to run (--sequence): %s\n", settings->sequence);
    printf(" folder of the geometry (-g): %s\n", settings->geometry ? settings->geometry : "");
    printf(" events to read (-n, --number-of-events): %" PRIu64 "\n", settings->max_events);
    printf(" events in a slice (--events-per-slice): %" PRIu64 "\n", settings->slice_events);
    printf(" streams (-t, --threads): %" PRIu64 "\n", settings->threads);
    printf(" input buffers (-s, --number-of-slices): %" PRIu64 "\n", settings->n_slices);
    printf(" repetitions (-r, --repetitions): %" PRIu64 "\n", settings->repetitions);
    printf(" most device MB for each stream (-m, --memory): %g\n", settings->device_megabytes);
    printf(" most host MB for each stream (--host-memory): %g\n", settings->host_megabytes);
    printf(" kind of device (--backend): %s\n", device->backend);
    printf(" select device to use (--device): %u, %s\nSequence:\n", device->index, device->name);
    for (uint32_t k = 0; k < run->plan.n_needed; k++)
        printf("  %s\n", run->plan.nodes[run->plan.order[k]].name);
}

static Status write_configuration(const Run *run, Error *err)
{
    const char *path = "config.json";
    if (file_is_among(path, run->sequence.files, run->sequence.n_files))
        return FAIL_USAGE(err, "--write-configuration would overwrite %s, which the sequence is read from",
                          path);
    cJSON *document = plan_to_json(&run->plan);
    const Status status = json_write(document, path, err);
    cJSON_Delete(document);
    TRY(status);
    printf("Wrote the configuration to %s\n", path);
    return STATUS_OK;
}

static Status run_and_report(Run *run, Error *err)
{
    TRY(run_open(run, err));
    if (run->settings.verbosity >= VERBOSITY_INFO)
        print_start(run);
    Status status = run_events(run, err);
    if (status == STATUS_OK && run->interrupted)
        status = FAIL(err, "stopped by %s after %" PRIu64 " events, which are all accounted for",
                      run->interrupted == SIGINT ? "SIGINT" : "SIGTERM", ledger_processed(&run->ledger));
    cJSON *summary = report_run(run, status == STATUS_OK ? NULL : err->message, stdout);
    Error later;
    if (run->settings.summary && json_write(summary, run->settings.summary, &later) != STATUS_OK &&
        status == STATUS_OK)
        status = FAIL(err, "%s", later.message);
    cJSON_Delete(summary);
    return status;
}

static Status run_flags(const Flags *flags, bool *damaged, Error *err)
{
    Run run;
    Status status = run_plan(&run, &flags->run, err);
    if (status == STATUS_OK && flags->print_config)
        print_properties(&run.plan);
    if (status == STATUS_OK && flags->write_configuration) {
        status = write_configuration(&run, err);
    } else if (status == STATUS_OK && flags->run.mdf) {
        interrupted = &run.interrupted;
        catch_signals(on_signal);
        status = run_and_report(&run, err);
        catch_signals(SIG_DFL);
        interrupted = NULL;
    }
    *damaged = run.ledger.n_damaged > 0;
    run_close(&run);
    return status;
}

Status trigger_command(int argc, char **argv, const Command *commands, bool *damaged, Error *err)
{
    Flags flags = {.run = run_default_settings(), .disable_run_changes = true};
    RunSettings *run = &flags.run;
    /* clang-format off */
    const Option options[] = {
        {"sequence", 0, "NAME", "a built-in sequence, or a .json file", .text = &run->sequence},
        {"mdf", 0, "FILES", "MDF files or lists of them, separated by commas", .text = &run->mdf},
        {"geometry", 'g', "DIR", "the geometry's folder; not needed for the nominal detector", .text = &run->geometry},
        {"output-file", 0, "FILE", "write the selected events here, as MDF", .text = &run->output_file},
        {"set", 0, "NAME.PROPERTY=VALUE", "override a property or a cut; may be repeated", .list = &run->overrides},
        {"validate", 0, NULL, "compare with the simulation's truth", .flag = &run->validate},
        {"digest", 0, NULL, "print a hash of every track, vertex and decision", .flag = &run->digest},
        {"summary", 0, "FILE", "write counts, rates, faults and timing as JSON", .text = &run->summary},
        {"profile", 0, NULL, "print each algorithm's time and memory", .flag = &run->profile},
        {"backend", 0, "NAME", "auto (CUDA if there is a card), cpu, cuda, hip or opencl", .text = &run->backend},
        {"device", 0, "N", "the device's number or PCI address", .text = &run->device},
        {"number-of-events", 'n', "N", "records to read; 0 for all", .count = &run->max_events, .high = 1e18},
        {"events-per-slice", 0, "N", "events in a batch", .count = &run->slice_events, .low = 1, .high = 1e6},
        {"threads", 't', "N", "streams: one for each CPU core to use", .count = &run->threads, .low = 1, .high = 1024},
        {"number-of-slices", 's', "N", "batches in flight; at least threads + 1", .count = &run->n_slices, .high = 2048},
        {"repetitions", 'r', "N", "replay one slice N times on each stream; with -s, reread", .count = &run->repetitions, .low = 1, .high = 1e12},
        {"memory", 'm', "MB", "most device memory for each stream (1000)", .number = &run->device_megabytes, .high = 1e7},
        {"host-memory", 0, "MB", "most host memory for each stream's results (200)", .number = &run->host_megabytes, .high = 1e7},
        {"output-batch-size", 0, "N", "events in a write (a slice's)", .count = &run->write_size, .low = 1, .high = 1e9},
        {"params", 0, "DIR", "the folder of Allen's parameter files; optional", .text = &run->params},
        {"verbosity", 'v', "N", "0 and 1: results and errors; 2: warnings too; 3: all", .count = &run->verbosity, .high = 5},
        {"print-memory", 'p', NULL, "list the buffers after each algorithm", .flag = &run->print_memory},
        {"print-status", 0, NULL, "print the rate every 5 seconds", .flag = &run->print_status},
        {"print-config", 0, NULL, "list every property and cut", .flag = &flags.print_config},
        {"write-configuration", 0, NULL, "write the whole sequence to config.json, and stop", .flag = &flags.write_configuration},
        {"inject-mem-fail", 0, "N", "fake a shortage of memory in one pass of 2^N", .count = &run->inject_failure, .high = 15},
        {"disable-run-changes", 0, NULL, "keep one geometry for all runs; always on", .flag = &flags.disable_run_changes},
        {"version", 0, NULL, "print the version", .flag = &flags.version},
        {"monitoring-filename", .help = NO_MONITORING},
        {"monitoring-save-period", .help = NO_MONITORING},
        {"enable-monitoring-printing", .help = NO_MONITORING},
        {"register-monitoring-counters", .help = NO_MONITORING},
        {"prefer-shared", .help = "winnow leaves the cache to the driver; tune with --set NAME.block_dim=N"},
    };
    /* clang-format on */
    bool helped;
    TRY(options_parse(options, COUNT_OF(options), USAGE, argc, argv, NULL, &helped, err));
    if (helped)
        print_catalogue(commands);
    else if (flags.version)
        puts("winnow " WINNOW_VERSION);
    if (helped || flags.version)
        return STATUS_OK;
    TRY(check_flags(&flags, err));
    return run_flags(&flags, damaged, err);
}
