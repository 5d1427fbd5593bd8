/* Raubold and Lynch's method: the daughters are joined one at a time into ever heavier systems, whose masses
 * are drawn with the weight of phase space. */
#include "simulation/decay.h"

/* Either daughter's, in the frame of the parent. */
static double two_body_momentum(double parent, double first, double second)
{
    const double sum = first + second, difference = first - second;
    return sqrt(fmax(0, (parent * parent - sum * sum) * (parent * parent - difference * difference))) /
           (2 * parent);
}

/* From the frame of a system to that in which the system has the momentum `motion`. */
static Vector boost(Vector momentum, double mass, Vector motion, double system_mass)
{
    const double energy = energy_of(vector_length(momentum), mass);
    const double system_energy = energy_of(vector_length(motion), system_mass);
    const double along =
        (vector_dot(momentum, motion) / (system_energy + system_mass) + energy) / system_mass;
    return vector_add(momentum, along, motion);
}

/* Draws daughters light enough for the parent, and gives their number and the energy left over. */
static int make_daughters(const Decay *decay, const Particle *parent, Particle *daughters, double *spare,
                          Random *random)
{
    /* The long-lived K0 goes to either charge. */
    const int32_t sign = parent->species->antiname ? parent->pid : random_chance(random, 0.5) ? 1 : -1;
    int n;
    do {
        *spare = parent->mass;
        for (n = 0; n < MAX_DAUGHTERS && decay->daughters[n]; n++) {
            daughters[n] = particle_make(species_conjugate(decay->daughters[n], sign), random);
            *spare -= daughters[n].mass;
        }
    } while (*spare <= 0);
    return n;
}

/* masses[i] is that of daughters 0 to i together. */
static void draw_system_masses(const Particle *daughters, int n, double spare, double *masses, Random *random)
{
    for (;;) {
        double shares[MAX_DAUGHTERS] = {0}, least = daughters[0].mass, weight = 1;
        for (int i = 1; i < n; i++) { /* in ascending order, the last being 1 */
            const double share = i == n - 1 ? 1 : random_uniform(random);
            int place = i;
            for (; shares[place - 1] > share; place--)
                shares[place] = shares[place - 1];
            shares[place] = share;
        }
        masses[0] = least;
        for (int i = 1; i < n; i++) {
            const double mass = daughters[i].mass;
            masses[i] = least + mass + shares[i] * spare;
            weight *= two_body_momentum(masses[i], masses[i - 1], mass) /
                      two_body_momentum(least + mass + spare, least, mass);
            least += mass;
        }
        if (n == 2 || random_chance(random, weight))
            return;
    }
}

void decay_particle(SimEvent *event, uint32_t mother, const Decay *decay, Vector position, Vector momentum,
                    Random *random)
{
    ITEMS(Particle, event->particles)[mother].decayed = true;
    const Particle parent = ITEMS(Particle, event->particles)[mother];
    Particle daughters[MAX_DAUGHTERS] = {0};
    double spare, masses[MAX_DAUGHTERS];
    if (!decay)
        decay = species_choose_decay(parent.pid, random_uniform(random));
    const int n = make_daughters(decay, &parent, daughters, &spare, random);
    draw_system_masses(daughters, n, spare, masses, random);
    for (int i = 1; i < n; i++) {
        const double p = two_body_momentum(masses[i], masses[i - 1], daughters[i].mass);
        const Vector recoil = vector_scale(p, random_direction(random));
        daughters[i].momentum = vector_scale(-1, recoil);
        for (int k = 0; k < i; k++) /* the first may be massless, and so have no frame */
            daughters[k].momentum =
                i == 1 ? recoil : boost(daughters[k].momentum, daughters[k].mass, recoil, masses[i - 1]);
    }
    for (int i = 0; i < n; i++) {
        daughters[i].momentum = boost(daughters[i].momentum, daughters[i].mass, momentum, parent.mass);
        daughters[i].position = position;
        event_add_daughter(event, mother, daughters[i]);
    }
}
