/* The algorithms that this program holds. */
#include "base/text.h"
#include "framework/declaration.h"

static Algorithm *algorithms;

void algorithm_register(Algorithm *algorithm)
{
    Algorithm **place = &algorithms;
    while (*place && strcmp((*place)->name, algorithm->name) < 0)
        place = &(*place)->next;
    algorithm->next = *place;
    *place = algorithm;
}

const Algorithm *algorithm_first(void)
{
    return algorithms;
}

Status algorithm_find(const char *name, const Algorithm **out, Error *err)
{
    Spelling spelling = {.typed = name};
    for (*out = algorithms; *out; *out = (*out)->next) {
        if (text_equals((*out)->name, name))
            return STATUS_OK;
        spelling_offer(&spelling, (*out)->name);
    }
    return FAIL_SPELLING(err, &spelling, "algorithm");
}

bool parameter_on_device(const ParameterInfo *parameter)
{
    return parameter->kind == PARAMETER_DEVICE_INPUT || parameter->kind == PARAMETER_DEVICE_OUTPUT ||
           parameter->kind == PARAMETER_DEVICE_SCRATCH;
}

bool parameter_is_input(const ParameterInfo *parameter)
{
    return parameter->kind == PARAMETER_HOST_INPUT || parameter->kind == PARAMETER_DEVICE_INPUT;
}

bool parameter_is_output(const ParameterInfo *parameter)
{
    return parameter->kind == PARAMETER_HOST_OUTPUT || parameter->kind == PARAMETER_DEVICE_OUTPUT;
}

bool parameter_is_property(const ParameterInfo *parameter)
{
    return parameter->kind == PARAMETER_PROPERTY || parameter->kind == PARAMETER_HOST_PROPERTY;
}

bool algorithm_runs_on_device(const Algorithm *algorithm)
{
    for (uint32_t i = 0; i < algorithm->n_parameters; i++)
        if (parameter_on_device(&algorithm->parameters[i]))
            return true;
    return false;
}
