#include "framework/program.h"

#include "base/file.h"

#include <assert.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_PARAMETER_FILE_BYTES = 16 << 20 };

struct Setup {
    Program *program;
    const Node *node;
    Parameters *parameters;
    struct Geometry *geometry;
};

struct Geometry *setup_geometry(const Setup *setup)
{
    return setup->geometry;
}

const char *setup_text(const Setup *setup, uint32_t host_property)
{
    return setup->node->texts[host_property];
}

Status setup_named_file(Setup *setup, const char *path, Bytes *out, Error *err)
{
    const size_t before = out->size;
    TRY(file_read(path, MAX_PARAMETER_FILE_BYTES, out, err));
    if (out->size == before)
        return FAIL(err, "%s: the file is empty", path);
    setup->program->files_hash =
        XXH3_64bits_withSeed(out->data + before, out->size - before, setup->program->files_hash);
    return STATUS_OK;
}

Status setup_params_file(Setup *setup, const char *name, Bytes *out, Error *err)
{
    const char *folder = setup->program->plan->options.params;
    char path[2 * PATH_MAX];
    if (!folder)
        return STATUS_OK;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (access(path, F_OK) != 0)
        return STATUS_OK;
    setup->program->used_params = true;
    return setup_named_file(setup, path, out, err);
}

const Plan *setup_plan(const Setup *setup)
{
    return setup->program->plan;
}

const Node *setup_node(const Setup *setup)
{
    return setup->node;
}

static Status copy_to_device(Program *program, const void *data, size_t bytes, void **out, Error *err)
{
    void **kept = bytes_extend(&program->device_constants, sizeof(void *));
    if (!kept)
        return FAIL_NO_MEMORY(err);
    TRY(wn_malloc(program->device, kept, bytes, err));
    *out = *kept;
    return wn_memcpy(program->device, *out, data, bytes, MEMCPY_HOST_TO_DEVICE, err);
}

Status setup_constant(Setup *setup, uint32_t constant, const void *data, size_t count, Error *err)
{
    const ParameterInfo *info = &setup->node->algorithm->parameters[constant];
    assert(info->kind == PARAMETER_CONSTANT);
    void *copy = NULL;
    if (setup->node->on_device) {
        TRY(copy_to_device(setup->program, data, count * info->element_size, &copy, err));
    } else if (count > 0) {
        copy = pool_alloc(&setup->program->pool, count, info->element_size);
        if (!copy)
            return FAIL_NO_MEMORY(err);
        memcpy(copy, data, count * info->element_size);
    }
    memcpy((char *)setup->parameters + info->offset, &copy, sizeof copy);
    return STATUS_OK;
}

Status program_load(Program *program, const Plan *plan, Device *device, struct Geometry *geometry, Error *err)
{
    *program = (Program){.plan = plan, .device = device};
    for (uint32_t k = 0; k < plan->n_needed; k++) {
        const Node *node = &plan->nodes[plan->order[k]];
        const Algorithm *algorithm = node->algorithm;
        Setup setup = {program, node, pool_alloc(&program->pool, 1, algorithm->parameters_size), geometry};
        if (!setup.parameters)
            return FAIL_NO_MEMORY(err);
        memcpy(setup.parameters, node->parameters, algorithm->parameters_size);
        program->parameters[plan->order[k]] = setup.parameters;
        if (algorithm->prepare)
            TRY_AT(algorithm->prepare(&setup, setup.parameters, err), err, "%s", node->name);
        if (!algorithm->run)
            TRY(wn_kernel_prepare(device, algorithm->name, err));
    }
    program->key = plan_key(plan, program->files_hash);
    return STATUS_OK;
}

void program_free(Program *program)
{
    for (size_t i = 0; i < program->device_constants.size / sizeof(void *); i++)
        wn_free(program->device, ((void **)program->device_constants.data)[i]);
    bytes_free(&program->device_constants);
    pool_free(&program->pool);
}
