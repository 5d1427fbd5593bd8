/* The host's side of an algorithm: its descriptor, and the calls that its hooks may make. */
#pragma once

#include "backend/backend.h"
#include "base/bytes.h"
#include "framework/events.h"

#include <stdio.h>

typedef struct Parameters Parameters;
typedef struct Setup Setup;
typedef struct Call Call;
struct Geometry;
struct cJSON;

enum { MAX_PARAMETERS = 64, MAX_PARAMETER_BYTES = 2048 };

typedef enum {
    PARAMETER_HOST_INPUT,
    PARAMETER_DEVICE_INPUT,
    PARAMETER_HOST_OUTPUT,
    PARAMETER_DEVICE_OUTPUT,
    PARAMETER_DEVICE_SCRATCH,
    PARAMETER_CONSTANT,
    PARAMETER_PROPERTY,
    PARAMETER_HOST_PROPERTY,
} ParameterKind;

typedef struct {
    ParameterKind kind;
    const char *name, *type, *description;
    size_t element_size;
    size_t offset, shares_offset; /* in Parameters */
    double default_value;
    const char *default_text;
} ParameterInfo;

bool parameter_on_device(const ParameterInfo *parameter);
bool parameter_is_input(const ParameterInfo *parameter);
bool parameter_is_output(const ParameterInfo *parameter);
bool parameter_is_property(const ParameterInfo *parameter);

typedef enum {
    ROLE_PLAIN,
    ROLE_VALIDATOR, /* --validate adds it if the sequence makes its inputs */
    ROLE_DIGEST,    /* --digest does likewise */
    ROLE_REPORT,    /* runs after the lines, if the sequence has an instance of it */
} Role;

typedef struct Algorithm {
    const char *name, *description;
    const ParameterInfo *parameters;
    uint32_t n_parameters;
    size_t parameters_size;

    uint32_t block_dim; /* the default of the property; 0 means 128 */
    Role role;
    uint32_t report_order;      /* validators print in ascending order of this */
    const char *default_filter; /* an instance that filters it, if the sequence has one of that name */
    /* For an algorithm that makes candidates for lines: the columns of its table, then NULL. */
    const char *const *variables;
    /* The long tracks that such a candidate is made of, if selection reports list it: see candidates.h. */
    uint32_t tracks_per_candidate;

    /* Once a run: checks the properties and makes the constants. */
    Status (*prepare)(Setup *setup, const Parameters *a, Error *err);
    /* For each slice: gives every output a size. The inputs' sizes are known, and HOST_INPUTs readable. */
    void (*set_sizes)(Call *call, const Parameters *a);
    /* For each slice. Left out, it launches the kernel of the algorithm's name with a block an event. */
    Status (*run)(Call *call, const Parameters *a, Error *err);

    /* A host algorithm with no outputs may count. Its sums over the run go to `report`, which prints them
     * and adds them to the summary. */
    uint32_t n_counters;
    uint32_t counters_per_line; /* more of them, for each line of the sequence */
    void (*report)(const uint64_t *counters, FILE *text, struct cJSON *summary);

    struct Algorithm *next;
} Algorithm;

void algorithm_register(Algorithm *algorithm);
/* All of them, by name, linked through `next`. */
const Algorithm *algorithm_first(void);
Status algorithm_find(const char *name, const Algorithm **out, Error *err);
/* It does if it has any DEVICE_ parameter. */
bool algorithm_runs_on_device(const Algorithm *algorithm);

/* For `prepare`. */
struct Geometry *setup_geometry(const Setup *setup);
const char *setup_text(const Setup *setup, uint32_t host_property);
/* Appends the file `name` of the --params folder to `out`, which the caller frees. `out` stays empty if there
 * is no such folder or file. What is read becomes part of the configuration's key. */
Status setup_params_file(Setup *setup, const char *name, Bytes *out, Error *err);
/* Likewise for a file that a property names, which must be there. */
Status setup_named_file(Setup *setup, const char *path, Bytes *out, Error *err);
/* Copies `count` elements to where the algorithm runs, for the whole run. */
Status setup_constant(Setup *setup, uint32_t constant, const void *data, size_t count, Error *err);

/* For `set_sizes`, one for each output. */
/* `count` elements, not divided among events. */
void call_size(Call *call, uint32_t output, size_t count);
/* One element an event, indexed by event. It is zero for events outside the filter: keep counts here. */
void call_size_per_event(Call *call, uint32_t output);
/* A SHARE of `count` elements for each event. */
void call_size_shares(Call *call, uint32_t output, uint32_t count);
/* A SHARE of at least `factor` times the event's share of `like`, rounded down, plus `extra`.
 * `like` is an input, or an output that already has its size. */
void call_size_like(Call *call, uint32_t output, uint32_t like, double factor, uint32_t extra);

/* For `run`. */
Context *call_context(const Call *call);
size_t call_count(const Call *call, uint32_t buffer);
Status call_launch(Call *call, const char *kernel, uint32_t n_blocks, Error *err);
uint64_t *call_counters(const Call *call);
/* Adds bytes to the event's digest. */
void call_digest(Call *call, uint32_t event, const void *data, size_t size);

/* For a host algorithm without outputs: what it appends here follows the event's banks in its output record.
 * The caller checks `failed`. */
Bytes *call_attachment(Call *call, uint32_t event);

#define INFO_BUFFER(type, name, text) \
    .description = (text), .element_size = sizeof(type), .offset = offsetof(Parameters, name)
#define INFO_SHARED_BUFFER(type, name, text) \
    INFO_BUFFER(type, name, text), .shares_offset = offsetof(Parameters, name##_shares)
#define INFO_HOST_INPUT INFO_SHARED_BUFFER
#define INFO_DEVICE_INPUT INFO_SHARED_BUFFER
#define INFO_HOST_OUTPUT INFO_SHARED_BUFFER
#define INFO_DEVICE_OUTPUT INFO_SHARED_BUFFER
#define INFO_DEVICE_SCRATCH INFO_SHARED_BUFFER
#define INFO_CONSTANT INFO_BUFFER
#define INFO_PROPERTY(type, name, text, value) INFO_BUFFER(type, name, text), .default_value = (value)
#define INFO_HOST_PROPERTY(type, name, text, value) .description = (text), .default_text = (value)
#define PARAMETER_INFO(KIND, TYPE, NAME, ...) \
    {.kind = PARAMETER_##KIND, .name = #NAME, .type = #TYPE, INFO_##KIND(TYPE, NAME, __VA_ARGS__)},

/* Describes the algorithm and makes it known; the rest are members of Algorithm, by name. */
#define ALGORITHM(NAME, LIST, ...)                                                                        \
    _Static_assert((int)N_PARAMETERS <= (int)MAX_PARAMETERS && sizeof(Parameters) <= MAX_PARAMETER_BYTES, \
                   "too many parameters");                                                                \
    __attribute__((constructor)) static void NAME##_declare(void)                                         \
    {                                                                                                     \
        static const ParameterInfo parameters[] = {LIST(PARAMETER_INFO)};                                 \
        static Algorithm algorithm = {.name = #NAME,                                                      \
                                      .parameters = parameters,                                           \
                                      .n_parameters = N_PARAMETERS,                                       \
                                      .parameters_size = sizeof(Parameters),                              \
                                      __VA_ARGS__};                                                       \
        algorithm_register(&algorithm);                                                                   \
    }
