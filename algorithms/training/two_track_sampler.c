/* Writes a row for each two-track vertex: the network's inputs, what the lines cut on beside its response,
 * and whether both tracks come from one beauty or charm hadron. */
#include "algorithms/training/samples.h"
#include "algorithms/validation/long_truth.h"
#include "algorithms/vertices/two_track_network.h"
#include "algorithms/vertices/vertex_variables.h"
#include "formats/odin.h"

#define PARAMETERS(X)                                  \
    LONG_TRUTH(X)                                      \
    VERTICES(X, HOST_INPUT)                            \
    X(HOST_INPUT, Odin, odin, "each event's identity") \
    SAMPLE_FILE(X)
DECLARE_PARAMETERS(PARAMETERS);

static const char COLUMNS[] =
    "log_fd_chi2 sum_pt chi2 log_min_ip_chi2 event doca pt eta m_corrected min_pt min_p min_m_kpi is_heavy";

/* The key of the heavy hadron that the track comes from, or NO_INDEX. */
static uint32_t heavy_origin(const LongTruth *truth, float index)
{
    const TrackTruth *track = &truth->tracks[(uint32_t)index];
    const TruthParticle *particle = track->n_particles ? &truth->particles[track->particles[0]] : NULL;
    return particle && (particle->from_beauty || particle->from_charm) ? particle->origin_key : NO_INDEX;
}

#define VALUE(name) VERTEX_VALUE(table, name, i)

static Status add_rows(const Parameters *a, const LongTruth *truth, void *rows, Error *err)
{
    const VertexTable table = VERTEX_TABLE_OF(a, truth->event);
    for (uint32_t i = 0; i < table.count; i++) {
        const uint32_t origin = heavy_origin(truth, VALUE(track_1));
        const bool is_heavy = origin != NO_INDEX && origin == heavy_origin(truth, VALUE(track_2));
        float inputs[TWO_TRACK_INPUTS][CHUNK];
        two_track_inputs(inputs, 0, VALUE(fd_chi2), VALUE(sum_pt), VALUE(chi2), VALUE(min_ip_chi2));
        const float row[] = {inputs[0][0],
                             inputs[1][0],
                             inputs[2][0],
                             inputs[3][0],
                             (float)a->odin[truth->event].event_low,
                             VALUE(doca),
                             VALUE(pt),
                             VALUE(eta),
                             VALUE(m_corrected),
                             VALUE(min_pt),
                             VALUE(min_p),
                             min_f32(VALUE(m_kpi), VALUE(m_pik)),
                             is_heavy};
        bytes_append(rows, row, sizeof row);
    }
    return STATUS_OK;
}

static Status run(Call *call, const Parameters *a, Error *err)
{
    Bytes rows = {0};
    Status status = VISIT_LONG_TRUTH(add_rows, &rows, err);
    if (status == STATUS_OK)
        status = samples_write(a->sample_path, &rows, err);
    bytes_free(&rows);
    return status;
}

static Status prepare(Setup *setup, const Parameters *a, Error *err)
{
    return SAMPLES_START(setup, COLUMNS, err);
}

ALGORITHM(two_track_sampler, PARAMETERS, .description = "Writes training samples for the two-track network",
          .prepare = prepare, .run = run)
