#include "framework/expression.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NESTING = 32 };
enum { LEVEL_OR, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARE, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_OPERAND };

/* Longer symbols come before their prefixes. */
static const struct {
    const char *symbol;
    int level;
    OperationCode code;
} OPERATORS[] = {
    {"or", LEVEL_OR, OP_OR},
    {"and", LEVEL_AND, OP_AND},
    {"<=", LEVEL_COMPARE, OP_LESS_EQUAL},
    {">=", LEVEL_COMPARE, OP_GREATER_EQUAL},
    {"==", LEVEL_COMPARE, OP_EQUAL},
    {"!=", LEVEL_COMPARE, OP_NOT_EQUAL},
    {"<", LEVEL_COMPARE, OP_LESS},
    {">", LEVEL_COMPARE, OP_GREATER},
    {"+", LEVEL_SUM, OP_ADD},
    {"-", LEVEL_SUM, OP_SUBTRACT},
    {"*", LEVEL_PRODUCT, OP_MULTIPLY},
    {"/", LEVEL_PRODUCT, OP_DIVIDE},
};

typedef struct {
    const char *text, *next;
    const char *const *names;
    const char *kind;
    Expression *out;
    int stack_depth, nesting;
    Error *err;
} Parser;

static Status parse_level(Parser *parser, int level);

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static void skip_spaces(Parser *parser)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
}

static bool accept(Parser *parser, const char *symbol)
{
    skip_spaces(parser);
    const size_t length = strlen(symbol);
    if (strncmp(parser->next, symbol, length) != 0 ||
        (is_name_character(symbol[0]) && is_name_character(parser->next[length])))
        return false;
    parser->next += length;
    return true;
}

static Status expected(const Parser *parser, const char *what)
{
    return FAIL_USAGE(parser->err, "expected %s at character %td of \"%.200s\"", what,
                      parser->next - parser->text + 1, parser->text);
}

static Status emit(Parser *parser, Operation operation)
{
    parser->stack_depth += operation.code <= OP_NAME ? 1 : operation.code >= OP_ADD ? -1 : 0;
    if (parser->out->count == MAX_OPERATIONS || parser->stack_depth > MAX_STACK)
        return FAIL_USAGE(parser->err,
                          "longer than the limit of %d operations, or more than %d of them pending",
                          MAX_OPERATIONS, MAX_STACK);
    parser->out->operations[parser->out->count++] = operation;
    return STATUS_OK;
}

static Status parse_nested(Parser *parser, int level)
{
    if (++parser->nesting > MAX_NESTING)
        return FAIL_USAGE(parser->err, "nested deeper than the limit of %d", MAX_NESTING);
    TRY(parse_level(parser, level));
    parser->nesting--;
    return STATUS_OK;
}

static Status parse_call(Parser *parser, const char *name)
{
    static const char *const functions[] = {"abs", "square", "sqrt", "log", "min", "max", NULL};
    static const OperationCode codes[] = {OP_ABS, OP_SQUARE, OP_SQRT, OP_LOG, OP_MIN, OP_MAX};
    unsigned index;
    TRY(text_choose(name, functions, "function", &index, parser->err));
    TRY(parse_nested(parser, LEVEL_OR));
    if (codes[index] >= OP_ADD)
        TRY(accept(parser, ",") ? parse_nested(parser, LEVEL_OR) : expected(parser, "a comma"));
    return accept(parser, ")") ? emit(parser, (Operation){codes[index]}) : expected(parser, "\")\"");
}

static Status parse_name(Parser *parser)
{
    const char *begin = parser->next;
    while (is_name_character(*parser->next))
        parser->next++;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(parser->next - begin), begin);
    if (accept(parser, "("))
        return parse_call(parser, name);
    unsigned index = 0;
    if (parser->names)
        TRY(text_choose(name, parser->names, parser->kind, &index, parser->err));
    return emit(parser, (Operation){OP_NAME, index});
}

static Status parse_operand(Parser *parser)
{
    skip_spaces(parser);
    const char *digits = parser->next + (*parser->next == '-');
    if (isdigit((unsigned char)digits[*digits == '.'])) {
        char *end;
        const float number = strtof(parser->next, &end);
        if (!isfinite(number))
            return expected(parser, "a number below 3e38");
        parser->out->n_numbers++;
        parser->out->last_number_begin = (uint32_t)(parser->next - parser->text);
        parser->out->last_number_end = (uint32_t)(end - parser->text);
        parser->next = end;
        return emit(parser, (Operation){OP_NUMBER, 0, number});
    }
    if (accept(parser, "-")) {
        TRY(parse_nested(parser, LEVEL_OPERAND));
        return emit(parser, (Operation){OP_NEGATE});
    }
    if (accept(parser, "(")) {
        TRY(parse_nested(parser, LEVEL_OR));
        return accept(parser, ")") ? STATUS_OK : expected(parser, "\")\"");
    }
    return is_name_character(*parser->next) ? parse_name(parser) : expected(parser, "a name or a number");
}

static bool accept_operator(Parser *parser, int level, OperationCode *code)
{
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (OPERATORS[i].level == level && accept(parser, OPERATORS[i].symbol)) {
            *code = OPERATORS[i].code;
            return true;
        }
    }
    return false;
}

static Status parse_level(Parser *parser, int level)
{
    if (level == LEVEL_OPERAND)
        return parse_operand(parser);
    if (level == LEVEL_NOT && accept(parser, "not")) {
        TRY(parse_nested(parser, LEVEL_NOT));
        return emit(parser, (Operation){OP_NOT});
    }
    TRY(parse_level(parser, level + 1));
    uint32_t right_begin = 0, right_end = 0;
    for (OperationCode code; accept_operator(parser, level, &code);) {
        /* a < b < c is a < b and b < c. */
        const bool chained = level == LEVEL_COMPARE && right_end > 0;
        for (uint32_t i = right_begin; chained && i < right_end; i++)
            TRY(emit(parser, parser->out->operations[i]));
        right_begin = parser->out->count;
        TRY(parse_level(parser, level + 1));
        right_end = parser->out->count;
        TRY(emit(parser, (Operation){code}));
        if (chained)
            TRY(emit(parser, (Operation){OP_AND}));
    }
    return STATUS_OK;
}

Status expression_parse(const char *text, const char *const *names, const char *kind, Expression *out,
                        Error *err)
{
    *out = (Expression){0};
    Parser parser = {.text = text, .next = text, .names = names, .kind = kind, .out = out, .err = err};
    TRY(parse_level(&parser, LEVEL_OR));
    skip_spaces(&parser);
    if (*parser.next)
        return expected(&parser, "an operator such as \"and\", \"==\" or \"<\"");
    const uint32_t last = out->operations[out->count - 1].code;
    out->is_condition = last == OP_NAME || last == OP_NOT || last >= OP_AND;
    return STATUS_OK;
}
