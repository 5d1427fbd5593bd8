/* The whole of a digest algorithm, for results that are a list of structs without padding and its length. */
#pragma once

#include "algorithms/decoding.h"

/* Needs PARAMETERS, which lists the two as host inputs. */
#define LIST_DIGEST(name, list, length, what)                      \
    DECLARE_PARAMETERS(PARAMETERS);                                \
    static Status run(Call *call, const Parameters *a, Error *err) \
    {                                                              \
        FOR_EACH_EVENT (event, a->events)                          \
            DIGEST_SHARE(call, event, a->list, a->length[event]);  \
        return STATUS_OK;                                          \
    }                                                              \
    ALGORITHM(name, PARAMETERS, .description = "Adds " what " to the digest", .role = ROLE_DIGEST, .run = run)
