/* Scattering, energy loss, delta rays, bremsstrahlung, conversions, the Compton effect and nuclear
 * interactions, each by its textbook formula or a rough fit. Energies in MeV. */
#include "simulation/interactions.h"

#include <stdlib.h>

/* Softer electrons and photons are not made. Far from the trackers, they would come to nothing. */
typedef struct {
    double up_to_z, electron, photon;
} Cuts;

static const Cuts CUTS[] = {{800, 1.8, 30}, {2150, 12, 40}, {2700, 1.3, 30},    {6800, 40, 100},
                            {7700, 25, 20}, {9480, 1.3, 5}, {INFINITY, 60, 100}};
static const double LEAST_DELTA_RAY = 1.3, STOPPED = 0.65; /* kinetic energies */
static const double MEV_PER_GRAM = 1.5, DELTA_RAYS_PER_GRAM = 0.0768;
/* Highland's formula with its logarithm fixed for thin layers; and single scatters beyond TAIL_START widths.
 */
static const double SCATTERING_MEV = 11.4, TAIL_SHARE = 0.02, TAIL_START = 3, LARGEST_KICK = 100;
static const double ELASTIC_OVER_INELASTIC = 0.2, ELASTIC_KICK = 90, BARYON_OVER_MESON = 1.3;

static const Abundance SHOWER[] = {{PID_PION, 0.60f}, {PID_PI0, 0.30f}, {PID_KAON, 0.03f},
                                   {PID_KS, 0.01f},   {PID_KL, 0.01f},  {PID_NEUTRON, 0.05f}};
static const double SHOWER_PT = 330, SLOW_PROTONS = 1.6, SLOW_PROTON_ENERGY = 75;
enum { MAX_SHOWER = 32 };

typedef struct {
    Flight *flight;
    double length;

} Passage;

static const Cuts *cuts_at(const Flight *flight)
{
    const Cuts *cuts = CUTS;
    while (flight->ray.position.z > cuts->up_to_z)
        cuts++;
    return cuts;
}

static Vector somewhere_along(Passage passage)
{
    const Ray *ray = &passage.flight->ray;
    return vector_add(ray->position, passage.length * random_in(passage.flight->random, -0.5, 0.5),
                      ray->direction);
}

/* `momentum` is in the frame whose z is along the flight. */
static void emit(Flight *flight, int32_t pid, Vector position, Vector momentum)
{
    Particle particle = particle_make(pid, flight->random);
    particle.position = position;
    particle.momentum = vector_about(flight->ray.direction, momentum);
    event_add_daughter(flight->event, flight->index, particle);
}

static Vector at_angle(double p, double cosine, Random *random)
{
    Vector momentum = random_azimuth(random, p * sqrt(fmax(0, 1 - cosine * cosine)));
    momentum.z = p * cosine;
    return momentum;
}

/* An electron knocked out of an atom. */
static void emit_recoil(Passage passage, double kinetic)
{
    if (kinetic < cuts_at(passage.flight)->electron)
        return;
    const double p = momentum_of(kinetic, ELECTRON_MASS);
    const Vector position = somewhere_along(passage);
    emit(passage.flight, PID_ELECTRON, position, at_angle(p, kinetic / p, passage.flight->random));
}

static void convert(Passage passage)
{
    Flight *flight = passage.flight;
    const Vector position = somewhere_along(passage);
    const Vector kick = random_azimuth(flight->random, 0.9 * ELECTRON_MASS * random_gamma(flight->random, 2));
    double share;
    do
        share = random_uniform(flight->random);
    while (!random_chance(flight->random, 1 - 4. / 3 * share * (1 - share)));
    for (int sign = -1; sign <= 1; sign += 2) {
        const double kinetic = (flight->p - 2 * ELECTRON_MASS) * (sign < 0 ? share : 1 - share);
        const double p = momentum_of(fmax(kinetic, 0), ELECTRON_MASS);
        if (kinetic > cuts_at(flight)->electron)
            emit(flight, sign * PID_ELECTRON, position,
                 vector_scale(p, vector_unit(vector_add((Vector){0, 0, p}, sign, kick))));
    }
}

static void absorb_photon(Passage passage, const Substance *substance)
{
    Flight *flight = passage.flight;
    const Opacity opacity = flight_opacity(flight);
    const double recoil = flight->p * sqrt(random_uniform(flight->random));
    if (random_chance(flight->random, opacity.pairs / opacity_in(opacity, substance)))
        convert(passage);
    else
        emit_recoil(passage, recoil);
    flight->p = 0;
}

/* Gives the kinetic energy that is left. */
static double radiate(Passage passage, double thickness, double kinetic)
{
    Flight *flight = passage.flight;
    const double softest = cuts_at(flight)->photon;
    if (kinetic <= softest)
        return kinetic;
    const double span = logf((float)(kinetic / softest));
    for (uint32_t n = random_poisson(flight->random, 4. / 3 * thickness * span); n > 0; n--) {
        const double share = exp(-span * random_uniform(flight->random));
        if (!random_chance(flight->random, 1 - share + 0.75 * share * share))
            continue;
        emit(flight, PID_PHOTON, somewhere_along(passage), (Vector){0, 0, share * kinetic});
        kinetic *= 1 - share;
    }
    return kinetic;
}

/* Gives the kinetic energy that is left. */
static double ionise(Passage passage, double grams, double kinetic)
{
    Flight *flight = passage.flight;
    const double dose = grams * flight_ionisation(flight), mass = flight->mass;
    for (uint32_t n = random_poisson(flight->random, DELTA_RAYS_PER_GRAM / LEAST_DELTA_RAY * dose); n > 0;
         n--) {
        const double recoil = LEAST_DELTA_RAY / random_uniform(flight->random);
        const double most = 2 * ELECTRON_MASS * flight->p * flight->p / (mass * mass);
        if (recoil < most && recoil < kinetic / 2) {
            emit_recoil(passage, recoil);
            kinetic -= recoil;
        }
    }
    return kinetic - MEV_PER_GRAM * dose;
}

/* By the part of `kick` that is across the flight. */
static inline void deflect(Flight *flight, Vector kick)
{
    const Vector direction = flight->ray.direction;
    const double along = vector_dot(kick, direction), square = vector_dot(kick, kick) - along * along;
    const Vector turned = vector_add(kick, 1 - along, direction);
    flight->ray.direction = square < 1e-4 ? vector_add(turned, -square / 2, direction) : vector_unit(turned);
}

static inline Vector gaussian_kick(double width, Random *random)
{
    Vector kick = random_gaussian_pair(random, width);
    kick.z = width * random_gaussian(random);
    return kick;
}

static void scatter(Flight *flight, double thickness, double energy)
{
    const double width =
        SCATTERING_MEV * sqrtf((float)thickness) * energy * (1 / flight->p) * (1 / flight->p);
    Vector angle = gaussian_kick(width, flight->random);
    const double rarity = random_uniform(flight->random);
    if (rarity < TAIL_SHARE) { /* Rutherford's tail, cut off by the size of the nucleus */
        const double single = fmin(TAIL_START * width * sqrt(TAIL_SHARE / rarity), LARGEST_KICK / flight->p);
        angle =
            vector_add(angle, 1, vector_about(flight->ray.direction, random_azimuth(flight->random, single)));
    }
    deflect(flight, angle);
}

/* Mesons share the energy, a leading hadron keeps the projectile's kind, and the nucleus sheds slow protons.
 */
static void break_nucleus(Passage passage)
{
    Flight *flight = passage.flight;
    Random *random = flight->random;
    const Vector position = somewhere_along(passage);
    double energy = energy_of(flight->p, flight->mass) - flight->mass;
    for (uint32_t n = random_poisson(random, SLOW_PROTONS); n > 0; n--) {
        const double kinetic = fmin(SLOW_PROTON_ENERGY * random_exponential(random), energy / 2);
        const Vector direction = vector_unit(vector_add(random_direction(random), 0.5, (Vector){0, 0, 1}));
        emit(flight, PID_PROTON, position, vector_scale(momentum_of(kinetic, PROTON_MASS), direction));
        energy -= kinetic;
    }
    const uint32_t count =
        1 + (uint32_t)fmin(random_poisson(random, 2.6 * log(1 + energy / 1200)), MAX_SHOWER - 1);
    double weights[MAX_SHOWER], total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i] = pow(random_exponential(random), 1.5) * (i == 0 ? 2 : 1);
    for (uint32_t i = 0; i < count; i++) {
        const int32_t meson = species_choose(SHOWER, COUNT_OF(SHOWER), random_uniform(random));
        const int32_t pid =
            i == 0 ? flight->pid : species_conjugate(meson, random_chance(random, 0.5) ? 1 : -1);
        const double mass = species_of(pid)->mass,
                     kinetic = energy * weights[i] / total - (i == 0 ? 0 : mass);
        if (kinetic <= 0)
            continue;
        const double p = momentum_of(kinetic, mass), pt = SHOWER_PT / 2 * random_gamma(random, 2);
        const double cosine = pt < p ? sqrt(1 - pt * pt / (p * p)) : random_in(random, -1, 1);
        emit(flight, pid, position, at_angle(p, cosine, random));
    }
    flight->p = 0;
}

inline Opacity flight_opacity(const Flight *flight)
{
    const float energy = (float)flight->p;
    if (flight->pid == PID_PHOTON)
        return (Opacity){.pairs = 7.f / 9 * energy / (energy + 28), .compton = 0.2f / (energy + 3.5f)};
    const double size = abs(flight->pid) > PID_PROTON / 2 ? BARYON_OVER_MESON : pid_is_hadron(flight->pid);
    return (Opacity){.nuclear = (float)(size * (1 + ELASTIC_OVER_INELASTIC))};
}

void flight_collide(Flight *flight, const Substance *substance, double length)
{
    const Passage passage = {flight, length};
    if (flight->pid == PID_PHOTON)
        absorb_photon(passage, substance);
    else if (random_chance(flight->random, 1 / (1 + ELASTIC_OVER_INELASTIC)))
        break_nucleus(passage);
    else
        deflect(flight, gaussian_kick(ELASTIC_KICK / flight->p, flight->random));
}

void flight_cross(Flight *flight, Matter matter, double length)
{
    const Passage passage = {flight, length};
    if (random_poisson(flight->random,
                       matter.thickness * opacity_in(flight_opacity(flight), matter.substance)))
        flight_collide(flight, matter.substance, length);
    if (flight->charge == 0 || flight->p == 0)
        return;
    const double energy = energy_of(flight->p, flight->mass);
    scatter(flight, matter.thickness, energy);
    double kinetic = ionise(passage, matter.thickness * matter.substance->grams, energy - flight->mass);
    if (abs(flight->pid) == PID_ELECTRON)
        kinetic = radiate(passage, matter.thickness, kinetic);
    flight->p = kinetic > STOPPED ? momentum_of(kinetic, flight->mass) : 0;
}
