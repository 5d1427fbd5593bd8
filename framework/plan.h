/* A checked sequence, ready to run: which algorithms, wired how, in what order, and how long each buffer
 * lives. The planner drops what nothing needs, and adds the copies between host and device and the waits. */
#pragma once

#include "framework/cuts.h"
#include "framework/declaration.h"
#include "framework/sequence.h"

enum { MAX_NODES = 512, MAX_SOURCES = 16, MAX_ROUTING_BITS = 96 };

/* An algorithm as configured: an instance of the sequence, or one that the planner added. */
typedef struct {
    const char *name;
    const Algorithm *algorithm;
    const Entry *entry;     /* NULL if it has no settings */
    Parameters *parameters; /* with the properties filled in */
    const char *texts[MAX_PARAMETERS];
    uint32_t block_dim;
    bool on_device;

    uint32_t buffers[MAX_PARAMETERS]; /* each parameter's place in the store, or NO_INDEX */
    uint32_t list;                    /* that of its event list, likewise */
    uint64_t absent;                  /* a bit for each input that stays unwired, and is NULL */
    uint32_t first_counter;
    uint32_t stage; /* the number of waits before it */
    enum { NODE_UNUSED, NODE_WIRING, NODE_NEEDED } state;
} Node;

typedef struct {
    const char *name, *type;
    size_t element_size;
    bool on_device;
    uint32_t producer;  /* a node; NO_INDEX for the events' raw data */
    uint32_t source;    /* which of those, or NO_INDEX */
    uint32_t original;  /* the buffer on the other side that this one copies, or NO_INDEX */
    uint32_t copy;      /* the reverse */
    uint32_t last_step; /* after which its memory is free */
} Buffer;

typedef struct {
    enum { STEP_RUN, STEP_COPY, STEP_WAIT } kind;
    uint32_t index; /* of the node, or of the buffer to fill */
} Step;

typedef struct {
    const char *name;
    uint32_t table, filter; /* in the plan's `tables` and `filters`; NO_INDEX for no filter */
    uint32_t first_cut, n_cuts, min_candidates;
    double scalers[2]; /* before and after the cuts */
    const char *scaler_labels[2];
    uint32_t routing_bits[MAX_ROUTING_BITS / 32];
} Line;

/* What a line may set besides its cuts; ends with NULL. */
extern const char *const LINE_SETTINGS[];

typedef struct {
    const char *const *sources; /* the inputs that come with the events, as uint32_t; ends with NULL */
    bool validate, digest;
    const char *params; /* the folder of parameter files, or NULL */
} PlanOptions;

typedef struct {
    const Sequence *sequence; /* which must outlive the plan */
    PlanOptions options;
    Pool pool;

    Node *nodes;
    uint32_t n_nodes;
    uint32_t order[MAX_NODES], n_needed; /* the nodes that run */
    Buffer *buffers;
    uint32_t n_buffers;
    Step *steps;
    uint32_t n_steps;
    uint32_t source_buffers[MAX_SOURCES], sources_used; /* a bit for each */
    uint32_t n_counters, result_words;

    Line *lines;
    Cut *cuts;
    Operation *operations;
    uint32_t n_lines, n_cuts, n_operations;
    uint32_t selector;                            /* the node that decides them all, or NO_INDEX */
    uint32_t tables[MAX_LINE_INPUTS], n_tables;   /* the nodes that make their candidates */
    uint32_t filters[MAX_LINE_INPUTS], n_filters; /* their event lists */

    uint32_t encoding_key, tck; /* the second is 0 unless the sequence sets it */
    uint64_t hash;              /* of all that can change a decision */
} Plan;

/* Free the plan even if this fails. */
Status plan_make(Plan *plan, const Sequence *sequence, PlanOptions options, Error *err);
void plan_free(Plan *plan);

/* What the output records carry as their TCK. `files_hash` is that of the parameter files, or 0 for none. */
uint32_t plan_key(const Plan *plan, uint64_t files_hash);

/* A property's value as a sequence would give it. */
void node_property_text(const Node *node, uint32_t parameter, char *out, size_t size);

/* For the `prepare` of an algorithm that the planner adds. */
const Plan *setup_plan(const Setup *setup);
const Node *setup_node(const Setup *setup);
