#include "formats/truth.h"

#include "formats/event_banks.h"

enum { PARTICLES_VERSION = 2, PVS_VERSION = 1, BYTES_PER_BANK = 64512 };

static Status join_banks(Truth *truth, const uint32_t *banks, uint32_t last_version, uint32_t *version,
                         Error *err)
{
    truth->stream.size = 0;
    *version = 0;
    for (uint32_t i = 0; i < event_banks_count(banks); i++) {
        const EventBank bank = event_bank(banks, i);
        if (bank.version < 1 || bank.version > last_version || (i > 0 && bank.version != *version))
            return FAIL(err, "truth bank of unknown version %u", bank.version);
        *version = bank.version;
        bytes_append(&truth->stream, bank.words, bank.n_bytes);
    }
    return truth->stream.failed ? FAIL_NO_MEMORY(err) : STATUS_OK;
}

static Status finish_list(Bytes *list, const Cursor *stream, Error *err)
{
    if (!stream->failed && cursor_left(stream) == 0 && !list->failed)
        return STATUS_OK;
    list->size = 0;
    return list->failed ? FAIL_NO_MEMORY(err) : FAIL(err, "the truth does not end where its counts say");
}

Status truth_read_particles(Truth *truth, const uint32_t *banks, Error *err)
{
    uint32_t version;
    truth->particles.size = truth->hit_ids.size = 0;
    TRY(join_banks(truth, banks, PARTICLES_VERSION, &version, err));
    Cursor stream = cursor_over(truth->stream.data, truth->stream.size);
    for (uint32_t left = cursor_u32(&stream); left > 0 && !stream.failed; left--) {
        TruthParticle particle = {0};
#define READ_FIELD(type, name, first_version) \
    if (version >= (first_version))           \
        cursor_read(&stream, &particle.name, sizeof(type));
        TRUTH_PARTICLE_FIELDS(READ_FIELD)
        for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++) {
            particle.first_hit[detector] = (uint32_t)(truth->hit_ids.size / sizeof(uint32_t));
            particle.n_hits[detector] = cursor_u32(&stream);
            const uint8_t *ids = cursor_take(&stream, particle.n_hits[detector], sizeof(uint32_t));
            if (ids)
                bytes_append(&truth->hit_ids, ids, particle.n_hits[detector] * sizeof(uint32_t));
        }
        bytes_append(&truth->particles, &particle, sizeof particle);
    }
    truth->particles.failed |= truth->hit_ids.failed;
    return finish_list(&truth->particles, &stream, err);
}

Status truth_read_pvs(Truth *truth, const uint32_t *banks, Error *err)
{
    uint32_t version;
    truth->pvs.size = 0;
    TRY(join_banks(truth, banks, PVS_VERSION, &version, err));
    Cursor stream = cursor_over(truth->stream.data, truth->stream.size);
    for (uint32_t left = cursor_u32(&stream); left > 0 && !stream.failed; left--) {
        TruthPv pv = {.n_tracks = cursor_u32(&stream)};
        pv.x = cursor_f64(&stream);
        pv.y = cursor_f64(&stream);
        pv.z = cursor_f64(&stream);
        bytes_append(&truth->pvs, &pv, sizeof pv);
    }
    return finish_list(&truth->pvs, &stream, err);
}

static void cut_into_banks(const Bytes *stream, uint8_t type, uint8_t version, Bytes *body)
{
    body->failed |= stream->failed;
    for (size_t done = 0; done < stream->size; done += BYTES_PER_BANK) {
        const size_t left = stream->size - done;
        bank_append(body, type, version, (uint16_t)(done / BYTES_PER_BANK), stream->data + done,
                    left < BYTES_PER_BANK ? left : BYTES_PER_BANK);
    }
}

void truth_write(Truth *truth, Bytes *body)
{
    Bytes *stream = &truth->stream;
    const size_t n_particles = truth->particles.size / sizeof(TruthParticle);
    stream->size = 0;
    BYTES_PUT(stream, uint32_t, (uint32_t)n_particles);
    for (size_t i = 0; i < n_particles; i++) {
        const TruthParticle *particle = (const TruthParticle *)truth->particles.data + i;
        uint8_t fields[sizeof *particle], *end = fields;
#define WRITE_FIELD(type, name, first_version) \
    end = (uint8_t *)memcpy(end, &particle->name, sizeof(type)) + sizeof(type);
        TRUTH_PARTICLE_FIELDS(WRITE_FIELD)
        bytes_append(stream, fields, (size_t)(end - fields));
        for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++) {
            BYTES_PUT(stream, uint32_t, particle->n_hits[detector]);
            if (particle->n_hits[detector])
                bytes_append(stream, (const uint32_t *)truth->hit_ids.data + particle->first_hit[detector],
                             particle->n_hits[detector] * sizeof(uint32_t));
        }
    }
    cut_into_banks(stream, BANK_TRUTH_PARTICLES, PARTICLES_VERSION, body);

    const size_t n_pvs = truth->pvs.size / sizeof(TruthPv);
    stream->size = 0;
    BYTES_PUT(stream, uint32_t, (uint32_t)n_pvs);
    for (size_t i = 0; i < n_pvs; i++) {
        const TruthPv *pv = (const TruthPv *)truth->pvs.data + i;
        const double position[] = {pv->x, pv->y, pv->z};
        BYTES_PUT(stream, uint32_t, pv->n_tracks);
        bytes_append(stream, position, sizeof position);
    }
    cut_into_banks(stream, BANK_TRUTH_PVS, PVS_VERSION, body);
}

void truth_free(Truth *truth)
{
    bytes_free(&truth->particles);
    bytes_free(&truth->hit_ids);
    bytes_free(&truth->pvs);
    bytes_free(&truth->stream);
}
