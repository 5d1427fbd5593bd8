#include "app/run.h"

#include "base/cores.h"
#include "base/text.h"
#include "configuration/sequence_json.h"

#include <stdlib.h>

/* A GPU needs thousands of events in flight; a core is fastest when a pass's buffers stay in its cache. */
enum {
    GPU_STREAMS = 8,
    GPU_MAX_WORKERS = 16,
    SLICE_EVENTS = 1000,
    CPU_SLICE_EVENTS = 128,
    CPU_PASS_EVENTS = 4
};

RunSettings run_default_settings(void)
{
    return (RunSettings){.backend = "auto",
                         .device = "0",
                         .repetitions = 1,
                         .device_megabytes = 1000,
                         .host_megabytes = 200,
                         .verbosity = VERBOSITY_INFO,
                         .engine = BUILT_MALLOC_ENGINE,
                         .junk = -1};
}

Status run_plan(Run *run, const RunSettings *settings, Error *err)
{
    *run =
        (Run){.settings = *settings, .input = {.reader = {.descriptor = -1}}, .output = {.descriptor = -1}};
    TRY(sequence_load(&run->sequence, settings->sequence, BUILT_IN_SEQUENCES, err));
    for (uint32_t i = 0; i < settings->overrides.count; i++)
        TRY(sequence_override(&run->sequence, settings->overrides.items[i], err));
    return plan_make(&run->plan, &run->sequence,
                     (PlanOptions){BANK_KIND_NAMES, settings->validate, settings->digest, settings->params},
                     err);
}

static Status refuse_overwriting(const Run *run, const char *flag, const char *path, Error *err)
{
    if (!path)
        return STATUS_OK;
    const RunSettings *settings = &run->settings;
    bool is_read = file_is_among(path, run->input.paths, run->input.n_files) ||
                   file_is_among(path, run->input.lists, run->input.n_lists) ||
                   file_is_among(path, run->sequence.files, run->sequence.n_files);
    for (int i = 0; settings->geometry && i < N_GEOMETRY_FILES; i++) {
        char file[2 * PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", settings->geometry, GEOMETRY_FILE_NAMES[i]);
        is_read |= file_is_same(path, file);
    }
    return is_read ? FAIL_USAGE(err, "%s %s: this file is also an input", flag, path) : STATUS_OK;
}

static Status check_destinations(const Run *run, Error *err)
{
    const RunSettings *settings = &run->settings;
    TRY(refuse_overwriting(run, "--output-file", settings->output_file, err));
    TRY(refuse_overwriting(run, "--summary", settings->summary, err));
    if (settings->output_file && settings->summary && file_is_same(settings->output_file, settings->summary))
        return FAIL_USAGE(err, "--summary %s: this is also the output file", settings->summary);
    if (settings->output_file &&
        (text_equals(settings->output_file, "-") || file_is_same(settings->output_file, "/dev/stdout")))
        return FAIL_USAGE(err, "--output-file %s: standard output carries the report; name a file or a pipe",
                          settings->output_file);
    if (settings->output_file && run->plan.n_lines == 0)
        return FAIL_USAGE(err,
                          "--output-file: the sequence %s has no lines, so it selects nothing; try hlt1_velo "
                          "or passthrough",
                          settings->sequence);
    OutputFile trial = {.descriptor = -1};
    if (settings->summary)
        TRY(output_file_open(&trial, settings->summary, err));
    output_file_abandon(&trial, false);
    return STATUS_OK;
}

static Status open_device(Run *run, Error *err)
{
    RunSettings *settings = &run->settings;
    if (text_equals(settings->backend, "auto")) {
        uint32_t n_cards;
        settings->backend = wn_device_count("cuda", &n_cards, err) == STATUS_OK ? "cuda" : "cpu";
    }
    TRY(wn_device_open(settings->backend, settings->device, &run->device, err));

    const DeviceInfo *info = wn_device_info(run->device);
    const bool on_cpu = text_equals(info->backend, "cpu");
    const uint32_t n_cores = host_core_count();
    run->replay = settings->repetitions > 1 && settings->n_slices <= 1;
    if (!settings->threads)
        settings->threads = on_cpu ? n_cores : info->is_gpu ? GPU_STREAMS : 1;
    if (!settings->slice_events)
        settings->slice_events = on_cpu && !run->replay ? CPU_SLICE_EVENTS : SLICE_EVENTS;
    if (!settings->n_slices && info->is_gpu)
        settings->n_slices = min_u32(n_cores, GPU_MAX_WORKERS) + settings->threads / 2;
    if (settings->n_slices <= settings->threads)
        settings->n_slices = settings->threads + 1;
    if (run->replay)
        settings->n_slices = 1;
    return STATUS_OK;
}

static Status check_memory(Run *run, Batch *batch, Verdicts *verdicts, Error *err)
{
    TRY(batch_load_empty_event(batch, err));
    TRY(verdicts_prepare(verdicts, 1, err));
    TRY(stream_rehearse(run->streams[0], &batch->slice, &verdicts->results, err));
    if (verdict_marks(verdicts, 0) >> MARK_NO_MEMORY)
        return FAIL_USAGE(err, "-m %g and --host-memory %g leave no room for even an empty event",
                          run->settings.device_megabytes, run->settings.host_megabytes);
    return STATUS_OK;
}

static Status open_streams(Run *run, Error *err)
{
    const RunSettings *settings = &run->settings;
    const StreamOptions options = {
        .engine = settings->engine,
        .device_limit = (size_t)(1e6 * settings->device_megabytes),
        .host_limit = (size_t)(1e6 * settings->host_megabytes),
        .max_pass_events = text_equals(settings->backend, "cpu") ? CPU_PASS_EVENTS : 0,
        .inject_failure = (uint32_t)settings->inject_failure,
        .junk = settings->junk,
        .print_memory = settings->print_memory,
        .profile = settings->profile,
    };
    run->streams = calloc(settings->threads, sizeof(Stream *));
    if (!run->streams)
        return FAIL_NO_MEMORY(err);
    for (uint32_t i = 0; i < settings->threads; i++)
        TRY(stream_create(&run->program, &options, &run->streams[i], err));

    Batch batch = {run->device, run->plan.sources_used, {.descriptor = -1}};
    Verdicts verdicts = {&run->plan};
    const Status status = check_memory(run, &batch, &verdicts, err);
    batch_free(&batch);
    verdicts_free(&verdicts);
    return status;
}

Status run_open(Run *run, Error *err)
{
    const RunSettings *settings = &run->settings;
    TRY(input_open(&run->input, settings->mdf, err));
    TRY(check_destinations(run, err));
    TRY(geometry_choose(settings->geometry, &run->input, &run->geometry, &run->geometry_check, err));
    TRY(open_device(run, err));
    TRY(program_load(&run->program, &run->plan, run->device, &run->geometry, err));
    if (settings->params && !run->program.used_params && settings->verbosity >= VERBOSITY_WARNINGS)
        fputs("winnow: --params is not needed: the folder holds no file that this sequence reads\n", stderr);
    TRY(geometry_check_files(&run->geometry_check, &run->input, err));
    TRY(open_streams(run, err));
    run->ledger = (Ledger){&run->plan, &run->input, settings->output_file ? &run->output : NULL,
                           (uint32_t)settings->write_size, settings->verbosity >= VERBOSITY_WARNINGS};
    TRY(ledger_open(&run->ledger, err));
    return settings->output_file ? output_file_open(&run->output, settings->output_file, err) : STATUS_OK;
}

Status run_events(Run *run, Error *err)
{
    const RunSettings *settings = &run->settings;
    const Work work = {
        .program = &run->program,
        .streams = run->streams,
        .n_streams = (uint32_t)settings->threads,
        .n_workers = (uint32_t)(run->replay ? settings->threads : settings->n_slices),
        .input = &run->input,
        .geometry_check = &run->geometry_check,
        .ledger = &run->ledger,
        .max_events = settings->max_events,
        .slice_events = (uint32_t)settings->slice_events,
        .repetitions = settings->repetitions,
        .replay = run->replay,
        .print_status = settings->print_status,
        .announce = settings->verbosity >= VERBOSITY_INFO,
        .interrupted = &run->interrupted,
    };
    const Status status = workers_run(&work, &run->seconds, err);
    if (!settings->output_file)
        return status;
    if (status == STATUS_OK)
        return output_file_finish(&run->output, err);
    if (run->output.temporary[0] && run->output.size) {
        const Error cause = *err;
        error_write(err, "%s; the events selected until then are in %s", cause.message,
                    run->output.temporary);
    }
    return status;
}

void run_close(Run *run)
{
    output_file_abandon(&run->output, true);
    ledger_close(&run->ledger);
    for (uint32_t i = 0; run->streams && i < run->settings.threads; i++)
        stream_destroy(run->streams[i]);
    free(run->streams);
    program_free(&run->program);
    wn_device_close(run->device);
    geometry_free(&run->geometry);
    input_close(&run->input);
    plan_free(&run->plan);
    sequence_free(&run->sequence);
}
