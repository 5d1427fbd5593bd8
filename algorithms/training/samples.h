/* Training samples, written by a host algorithm that compares results with the truth. A sample file is a line
 * of column names with spaces between them, and then rows of 32-bit floats in no particular order. */
#pragma once

#include "base/bytes.h"
#include "framework/algorithm.h"

/* A sampler lists these among its parameters. */
#define SAMPLE_FILE(X)                                              \
    X(HOST_PROPERTY, text, sample_file, "where the samples go", "") \
    X(CONSTANT, char, sample_path, "the same, for `run`")

/* For `prepare`: starts the file. */
#define SAMPLES_START(setup, columns, err) \
    samples_start(setup, ARG_sample_file, ARG_sample_path, columns, err)
Status samples_start(Setup *setup, uint32_t property, uint32_t constant, const char *columns, Error *err);

/* For `run`: adds whole rows to the file at a->sample_path, and frees them. Threads may do so at once. */
Status samples_write(const char *path, Bytes *rows, Error *err);
