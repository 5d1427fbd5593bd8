/* Cuts and filters as data: expressions in postfix order. Usable in kernels. */
#pragma once

#include "backend/dialect.h"

typedef enum {
    OP_NUMBER,
    OP_NAME,
    /* Of one operand. */
    OP_NEGATE,
    OP_NOT,
    OP_ABS,
    OP_SQUARE,
    OP_SQRT,
    OP_LOG,
    /* Of two. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_AND,
    OP_OR,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
} OperationCode;

enum { MAX_OPERATIONS = 128, MAX_STACK = 12 };
/* The kinds of candidate that a sequence's lines may use, and the different filters. */
enum { MAX_LINE_INPUTS = 16 };

typedef struct {
    uint32_t code;
    uint32_t name; /* an index into the names that the expression may use */
    float number;
} Operation;

/* Passes where low <= value <= high. Most cuts compare one variable with a number, and need no operations. */
typedef struct {
    uint32_t variable;
    uint32_t first_operation, n_operations; /* if there are any, they give the value */
    float low, high;
    uint32_t is_inverted; /* it passes outside the range */
} Cut;

/* True is 1 and false 0. `b` is not used by operations of one operand. */
INLINE float operation_apply(uint32_t code, float a, float b)
{
    switch (code) {
    case OP_NEGATE:
        return -a;
    case OP_NOT:
        return a == 0.0f ? 1.0f : 0.0f;
    case OP_ABS:
        return fabsf(a);
    case OP_SQUARE:
        return a * a;
    case OP_SQRT:
        return sqrtf(a);
    case OP_LOG:
        return log_f32(a);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_MIN:
        return min_f32(a, b);
    case OP_MAX:
        return max_f32(a, b);
    case OP_AND:
        return a != 0.0f && b != 0.0f ? 1.0f : 0.0f;
    case OP_OR:
        return a != 0.0f || b != 0.0f ? 1.0f : 0.0f;
    case OP_LESS:
        return a < b ? 1.0f : 0.0f;
    case OP_LESS_EQUAL:
        return a <= b ? 1.0f : 0.0f;
    case OP_GREATER:
        return a > b ? 1.0f : 0.0f;
    case OP_GREATER_EQUAL:
        return a >= b ? 1.0f : 0.0f;
    case OP_EQUAL:
        return a == b ? 1.0f : 0.0f;
    default:
        return a != b ? 1.0f : 0.0f;
    }
}

/* Name i has the value values[i * stride]. */
INLINE float operations_evaluate(const Operation *operations, uint32_t count, const float *values,
                                 uint32_t stride)
{
    float below[MAX_STACK], top = 0.0f;
    uint32_t depth = 0;
    NO_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const Operation operation = operations[i];
        if (operation.code <= OP_NAME) {
            below[depth++] = top;
            top = operation.code == OP_NUMBER ? operation.number : values[(size_t)operation.name * stride];
        } else {
            const float first = operation.code >= OP_ADD && depth > 0 ? below[--depth] : top;
            top = operation_apply(operation.code, first, top);
        }
    }
    return top;
}
