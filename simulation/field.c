/* The field is that of seven fictitious magnetic poles outside the aperture, each with its mirror images in x
 * and y, so it obeys Maxwell's equations exactly. The poles were fitted to LHCb's field map. */
#include "simulation/field.h"

#include "base/status.h"

#include <stddef.h>

/* Strength in T m^2, position in m. They partly cancel, so every digit counts. */
static const struct {
    float strength, x, y, z;
} POLES[] = {
    {5.8796f, 1.060f, 3.703f, 4.245f},  {2.3179f, 3.043f, 2.094f, 5.374f}, {-2.7142f, 3.368f, 4.402f, 7.003f},
    {-2.6213f, 0.941f, 2.611f, 2.159f}, {0.3538f, 0.582f, 1.710f, 1.450f}, {-0.2428f, 0.669f, 3.043f, 7.911f},
    {-1.3151f, 3.421f, 0.816f, 5.235f},
};

enum { N_IMAGES = 4 };
static const float MIRROR_X[N_IMAGES] = {1, -1, 1, -1}, MIRROR_Y[N_IMAGES] = {1, 1, -1, -1};

static const double MEV_PER_TESLA_MM = 0.299792458;
/* Good to 0.01 mm through the whole magnet at 5 GeV. */
static const double LONGEST_STEP = 650;

Vector field_at(float polarity, Vector point)
{
    const float x = (float)(1e-3 * point.x), y = (float)(1e-3 * point.y), z = (float)(1e-3 * point.z);
    float bx[N_IMAGES] = {0}, by[N_IMAGES] = {0}, bz[N_IMAGES] = {0};
    for (size_t pole = 0; pole < COUNT_OF(POLES); pole++) {
#pragma omp simd
        for (int image = 0; image < N_IMAGES; image++) {
            const float dx = x - MIRROR_X[image] * POLES[pole].x, dy = y - MIRROR_Y[image] * POLES[pole].y;
            const float dz = z - POLES[pole].z, square = dx * dx + dy * dy + dz * dz;
            const float scale = MIRROR_Y[image] * POLES[pole].strength / (square * sqrtf(square));
            bx[image] += scale * dx;
            by[image] += scale * dy;
            bz[image] += scale * dz;
        }
    }
    const Vector sum = {(bx[0] + bx[1]) + (bx[2] + bx[3]), (by[0] + by[1]) + (by[2] + by[3]),
                        (bz[0] + bz[1]) + (bz[2] + bz[3])};
    return vector_scale(-polarity, sum);
}

/* The change of each slope per mm of z. */
typedef struct {
    double x, y;
} Bend;

static Bend bend(Vector field, double charge, double tx, double ty)
{
    const double scale = charge * sqrt(1 + tx * tx + ty * ty);
    return (Bend){scale * (tx * ty * field.x - (1 + tx * tx) * field.y + ty * field.z),
                  scale * ((1 + ty * ty) * field.x - tx * ty * field.y - tx * field.z)};
}

/* Where a step of `h` leads, at a constant bend. */
static Vector ahead(const TrackState *s, double h, Bend k)
{
    return (Vector){s->x + h * (s->tx + h / 2 * k.x), s->y + h * (s->ty + h / 2 * k.y), s->z + h};
}

/* Fourth-order Runge-Kutta-Nystrom. `field` is that at the start, and comes back as that at the end. */
static void step(float polarity, double charge, double h, Vector *field, TrackState *s)
{
    const Bend k1 = bend(*field, charge, s->tx, s->ty);
    const Vector middle = field_at(polarity, ahead(s, h / 2, k1));
    const Bend k2 = bend(middle, charge, s->tx + h / 2 * k1.x, s->ty + h / 2 * k1.y);
    const Bend k3 = bend(middle, charge, s->tx + h / 2 * k2.x, s->ty + h / 2 * k2.y);
    *field = field_at(polarity, ahead(s, h, k3));
    const Bend k4 = bend(*field, charge, s->tx + h * k3.x, s->ty + h * k3.y);
    s->x += h * (s->tx + h / 6 * (k1.x + k2.x + k3.x));
    s->y += h * (s->ty + h / 6 * (k1.y + k2.y + k3.y));
    s->z += h;
    s->tx += h / 6 * (k1.x + 2 * (k2.x + k3.x) + k4.x);
    s->ty += h / 6 * (k1.y + 2 * (k2.y + k3.y) + k4.y);
}

void field_propagate(float polarity, double q_over_p, double z, TrackState *state)
{
    const int n_steps = 1 + (int)(fabs(z - state->z) / LONGEST_STEP);
    const double h = (z - state->z) / n_steps;
    Vector field = field_at(polarity, (Vector){state->x, state->y, state->z});
    for (int i = 0; i < n_steps; i++)
        step(polarity, MEV_PER_TESLA_MM * q_over_p, h, &field, state);
    state->z = z;
}
