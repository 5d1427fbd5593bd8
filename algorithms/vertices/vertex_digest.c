/* A sequence has several tables of vertices, so it names an instance of this for each. */
#include "algorithms/vertices/vertex_variables.h"

#define PARAMETERS(X) VERTICES(X, HOST_INPUT)
DECLARE_PARAMETERS(PARAMETERS);

static Status run(Call *call, const Parameters *a, Error *err)
{
    FOR_EACH_EVENT (event, a->events) {
        const VertexTable table = VERTEX_TABLE_OF(a, event);
        for (size_t column = 0; column < N_VERTEX_VARIABLES && table.count > 0; column++)
            call_digest(call, event, table.values + column * table.n_rows, table.count * sizeof(float));
    }
    return STATUS_OK;
}

ALGORITHM(vertex_digest, PARAMETERS, .description = "Adds a list of two-track vertices to the digest",
          .role = ROLE_DIGEST, .run = run)
