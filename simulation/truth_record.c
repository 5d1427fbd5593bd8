#include "simulation/truth_record.h"

#include "formats/scifi.h"
#include "formats/ut.h"
#include "formats/velo.h"

enum { NO_ORIGIN_PID = -999999, LEAST_VELO_MODULES = 3, LEAST_COUNTED_DESCENDANTS = 5 };
static const double MM_PER_PS = 0.299792458;
/* A PV's track starts this near to it, with this momentum; a strange particle, this near to the z axis. */
static const double PV_REACH = 3e-4, PV_LEAST_P = 100, STRANGE_REACH = 5;

/* The layer that a hit counts for: a VELO module, a UT station, or the x or stereo layers of a SciFi station.
 */
static uint32_t layer_of(TruthDetector detector, uint32_t id)
{
    if (detector == TRUTH_VELO)
        return bits_get(id, VELO_ID_SENSOR) / VELO_SENSORS_PER_MODULE;
    if (detector == TRUTH_UT)
        return bits_get(id, UT_ID_LAYER) / 2;
    const uint32_t layer = bits_get(id, SCIFI_ID_LAYER);
    return 2 * bits_get(id, SCIFI_ID_STATION) + (layer == 1 || layer == 2);
}

static uint32_t particle_at(const Bytes *links, uint32_t index)
{
    return index < N_ITEMS(Link, *links) ? ITEMS(Link, *links)[index].particle : NO_PARTICLE;
}

static bool is_listed(const Bytes *ids, uint32_t first, uint32_t id)
{
    for (uint32_t i = first; i < N_ITEMS(uint32_t, *ids); i++)
        if (ITEMS(uint32_t, *ids)[i] == id)
            return true;
    return false;
}

/* Takes the particle's links from `*next` on, each once; tells whether they make it reconstructible. */
static bool take_hits(TruthDetector detector, const Bytes *links, uint32_t *next, TruthParticle *out,
                      Truth *truth)
{
    static const int LAYERS_NEEDED[N_TRUTH_DETECTORS] = {LEAST_VELO_MODULES, 2, 2 * SCIFI_STATIONS};
    const uint32_t first = out->first_hit[detector] = N_ITEMS(uint32_t, truth->hit_ids);
    uint64_t layers = 0, seen = 0; /* a bit for each hash of an ID spares most searches */
    for (; particle_at(links, *next) == out->key; ++*next) {
        const uint32_t id = ITEMS(Link, *links)[*next].id;
        const uint64_t layer = (uint64_t)1 << layer_of(detector, id),
                       bit = (uint64_t)1 << (id * 0x9E3779B1U >> 26);
        if (!(seen & bit) || !is_listed(&truth->hit_ids, first, id))
            ITEMS_ADD(uint32_t, truth->hit_ids, id);
        layers |= layer;
        seen |= bit;
    }
    out->n_hits[detector] = N_ITEMS(uint32_t, truth->hit_ids) - first;
    return __builtin_popcountll(layers) >= LAYERS_NEEDED[detector];
}

static void describe_ancestry(const Particle *particles, uint32_t index, TruthParticle *out)
{
    const Particle *mother = &particles[particles[index].mother];
    out->mother_key = particles[index].mother;
    out->mother_pid = mother->pid;
    out->from_strange = out->mother_key != index && pid_is_long_lived_strange(mother->pid) &&
                        vector_transverse(mother->position) < STRANGE_REACH;
    out->origin_key = index;
    out->origin_pid = NO_ORIGIN_PID;
    out->origin_pt = out->origin_lifetime = -1;
    while (particles[index].mother != index) {
        index = particles[index].mother;
        const Particle *ancestor = &particles[index];
        const bool beauty = pid_has_quark(ancestor->pid, 5), charm = pid_has_quark(ancestor->pid, 4);
        out->from_beauty |= beauty;
        out->from_charm |= charm;
        if (beauty || charm || ancestor->pid == PID_Z) {
            out->origin_key = index;
            out->origin_pid = ancestor->pid;
            out->origin_pt = (float)vector_transverse(ancestor->momentum);
            out->origin_lifetime = (float)(ancestor->c_t / MM_PER_PS);
        }
    }
}

static TruthParticle describe(const Particle *particles, uint32_t index)
{
    const Particle *particle = &particles[index];
    const double pt = fmax(vector_transverse(particle->momentum), 1e-6);
    TruthParticle out = {
        .key = index,
        .pid = particle->pid,
        .p = (float)vector_length(particle->momentum),
        .pt = (float)pt,
        .eta = asinhf((float)(particle->momentum.z / pt)),
        .phi = atan2f((float)particle->momentum.y, (float)particle->momentum.x),
        .x = (float)particle->position.x,
        .y = (float)particle->position.y,
        .z = (float)particle->position.z,
        .from_signal = particle->signal,
        .charge = (float)particle->charge,
    };
    describe_ancestry(particles, index, &out);
    return out;
}

/* Fills each PV's count of tracks, and each particle's count of PVs. */
static void record_pvs(const SimEvent *event, Bytes *scratch, Truth *truth)
{
    const uint32_t n_collisions = N_ITEMS(Vector, event->collisions);
    scratch->size = 0;
    bytes_append_zeros(scratch, n_collisions * sizeof(uint32_t));
    TruthPv *pvs = bytes_extend(&truth->pvs, n_collisions * sizeof *pvs);
    if (!pvs || scratch->failed)
        return;
    const Vector *collisions = ITEMS(Vector, event->collisions);
    for (uint32_t i = 0; i < n_collisions; i++)
        pvs[i] = (TruthPv){0, collisions[i].x, collisions[i].y, collisions[i].z};
    TruthParticle *recorded = ITEMS(TruthParticle, truth->particles);
    uint32_t n_pvs = 0;
    for (uint32_t i = 0; i < N_ITEMS(TruthParticle, truth->particles); i++) {
        const Particle *particle = ITEMS(Particle, event->particles) + recorded[i].key;
        if (!recorded[i].has_velo)
            continue;
        n_pvs += ++ITEMS(uint32_t, *scratch)[particle->collision] == LEAST_COUNTED_DESCENDANTS;
        const double distance =
            vector_length(vector_add(particle->position, -1, collisions[particle->collision]));
        pvs[particle->collision].n_tracks += distance < PV_REACH && recorded[i].p > PV_LEAST_P;
    }
    for (uint32_t i = 0; i < N_ITEMS(TruthParticle, truth->particles); i++)
        recorded[i].n_pvs = n_pvs;
}

void truth_record(const SimEvent *event, Bytes links[N_TRUTH_DETECTORS], Bytes *scratch, Truth *truth)
{
    truth->particles.size = truth->hit_ids.size = truth->pvs.size = 0;
    for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++)
        links_sort_by_particle(&links[detector], scratch);
    uint32_t next[N_TRUTH_DETECTORS] = {0};
    for (;;) {
        uint32_t index = NO_PARTICLE;
        for (int detector = 0; detector < N_TRUTH_DETECTORS; detector++)
            index = min_u32(index, particle_at(&links[detector], next[detector]));
        if (index == NO_PARTICLE)
            break;
        TruthParticle out = describe(ITEMS(Particle, event->particles), index);
        out.has_velo = take_hits(TRUTH_VELO, &links[TRUTH_VELO], &next[TRUTH_VELO], &out, truth);
        out.has_ut = take_hits(TRUTH_UT, &links[TRUTH_UT], &next[TRUTH_UT], &out, truth);
        out.has_scifi = take_hits(TRUTH_SCIFI, &links[TRUTH_SCIFI], &next[TRUTH_SCIFI], &out, truth);
        out.is_long = out.has_velo && out.has_scifi;
        out.is_downstream = out.has_ut && out.has_scifi;
        bytes_append(&truth->particles, &out, sizeof out);
    }
    record_pvs(event, scratch, truth);
}
