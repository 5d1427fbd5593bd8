#include "algorithms/validation/long_truth.h"

#include "algorithms/validation/track_checker.h"

#include <cJSON.h>
#include <inttypes.h>

static void match_track(Matcher *matcher, const LongTruthInputs *in, uint32_t event, const LongTrack *track,
                        TrackTruth *out)
{
    uint32_t ids[MAX_TRACK_IDS];
    Match matches[MAX_MATCHES];
    const uint32_t n_velo = VELO_IDS_OF(in, event, track->velo_track, ids);
    out->n_particles = matcher_match(matcher, ids, long_track_append_ids(track, ids, n_velo), matches);
    for (uint32_t i = 0; i < out->n_particles; i++)
        out->particles[i] = matches[i].particle;
}

/* Leaves `truth->tracks` NULL if the event has no truth. */
static Status match_event(Matcher *matcher, Bytes *matched, const LongTruthInputs *in, LongTruth *truth,
                          Error *err)
{
    bool has_truth;
    TRY(matcher_load(matcher, SHARE(in->truth_particle_banks, truth->event), in->events, truth->event,
                     &has_truth, err));
    if (!has_truth)
        return STATUS_OK;
    const uint32_t n_tracks = in->n_long_tracks[truth->event];
    matched->size = 0;
    TrackTruth *tracks = bytes_extend(matched, n_tracks * sizeof *tracks);
    if (!tracks)
        return FAIL_NO_MEMORY(err);
    for (uint32_t t = 0; t < n_tracks; t++)
        match_track(matcher, in, truth->event, SHARE(in->long_tracks, truth->event) + t, &tracks[t]);
    *truth = (LongTruth){truth->event, matcher->n_particles, n_tracks, matcher->particles, tracks};
    return STATUS_OK;
}

Status long_truth_visit(const LongTruthInputs *inputs, const Parameters *a, LongTruthVisitor visit,
                        void *context, Error *err)
{
    Matcher matcher = {0};
    Bytes matched = {0};
    Status status = STATUS_OK;
    FOR_EACH_EVENT (event, inputs->events) {
        LongTruth truth = {event};
        status = match_event(&matcher, &matched, inputs, &truth, err);
        if (status == STATUS_OK && truth.tracks)
            status = visit(a, &truth, context, err);
        if (status != STATUS_OK)
            break;
    }
    matcher_free(&matcher);
    bytes_free(&matched);
    return status;
}

const TruthParticle *long_truth_particle(const LongTruth *truth, uint32_t track, int32_t pid)
{
    for (uint32_t i = 0; i < truth->tracks[track].n_particles; i++) {
        const TruthParticle *particle = &truth->particles[truth->tracks[track].particles[i]];
        if (particle->pid == pid || particle->pid == -pid)
            return particle;
    }
    return NULL;
}

void report_share(const char *label, const char *key, uint64_t part, uint64_t whole, double scale, FILE *text,
                  cJSON *summary)
{
    fprintf(text, "%-68s%9" PRIu64 "/%9" PRIu64 " %6.2f%% \n", label, part, whole,
            scale * ratio(part, whole));
    cJSON *row = cJSON_AddObjectToObject(summary, key);
    cJSON_AddNumberToObject(row, "count", (double)part);
    cJSON_AddNumberToObject(row, "of", (double)whole);
}
