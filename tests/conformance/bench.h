/* A device to try things on, with the conformance kernels loaded. Any failure fails the test. */
#pragma once

#include "backend/backend.h"
#include "tests/conformance/kernels.h"
#include "tests/support/support.h"

typedef struct {
    Device *device;
    Context *context;
} Bench;

/* The targets are the backends that have a device here, and the CPU at each lower level of instruction set.
 */
int n_targets(void);
Bench bench_open(int target);
Bench bench_open_backend(const char *backend);
void bench_close(Bench bench);

/* A copy on the device, with VECTOR_SLACK words after it. */
uint32_t *bench_upload(Bench bench, const uint32_t *words, size_t count);
/* Runs a kernel on the `n_in` words at `a.in`, on the host, and a zeroed output, which the caller frees. */
uint32_t *bench_run(Bench bench, const char *kernel, Grid grid, Parameters a, size_t n_in);
/* As bench_run, and asserts that each block writes the `a.stride` words of `expected`. */
void bench_expect(Bench bench, const char *kernel, Grid grid, Parameters a, size_t n_in,
                  const uint32_t *expected);
