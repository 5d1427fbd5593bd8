/* Events built in code, for the nominal detector, and what the trigger makes of them. Lengths in mm. */
#pragma once

#include "algorithms/velo/tracks.h"
#include "algorithms/vertices/pvs.h"
#include "formats/banks.h"
#include "formats/odin.h"
#include "tests/support/trigger.h"

/* The folder of the nominal geometry. */
const char *nominal_folder(void);
/* As trigger_settings, with that geometry and the digest. */
RunSettings nominal_settings(const char *sequence, const char *mdf);
/* Adds a setting as --set does. */
void settings_override(RunSettings *settings, const char *assignment);
/* JSON written with ' for ", which C strings hold more legibly. */
const char *json_of(const char *text);
/* The file that `winnow simulate` writes with these options. */
const char *simulate_file(const char *options);

void append_odin(Bytes *body, Odin odin);
/* Events 0 .. count - 1, each only an ODIN bank whose crossing type is its number modulo 4. */
const char *numbered_events(const char *name, uint32_t count);
enum { NUMBERED_RECORD_BYTES = MDF_HEADER_BYTES + BANK_HEADER_BYTES + 4 * ODIN_WORDS };
/* As scratch_mdf, and frees the bodies. */
const char *file_of_events(const char *name, Bytes *bodies, size_t count);

/* A particle that leaves a point and never scatters. */
typedef struct {
    float x, y, z, tx, ty;
    bool is_backward;
} Ray;

/* Retina banks with the rays' hits, at most one a station for each. */
void append_rays(Bytes *body, const Ray *rays, size_t count);
/* Rays from one point, forwards and backwards, far apart and well within the VELO. */
void rays_from(Ray *rays, size_t count, float x, float y, float z);

/* The first bank of this type, which must be there. */
Bank bank_of_type(const Bytes *body, uint8_t type);
uint32_t bank_word(Bank bank, size_t index);
/* The event numbers of a sound file's records, such as "0 1 3". */
const char *event_numbers(const char *path);
bool files_are_equal(const char *path, const char *other);

typedef struct {
    uint32_t id;
    float x, y, z;
} KeptHit;

typedef struct {
    Bytes hits; /* of KeptHit, in ascending ID */
    Bytes tracks, pvs;
} KeptVelo;

/* The algorithm keep_velo puts each event here, at its number modulo this. */
enum { N_KEPT = 100 };
extern KeptVelo kept_velo[N_KEPT];
