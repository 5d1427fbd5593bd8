/* Reads a command line into a table of options, with getopt_long. */
#include "app/command.h"
#include "base/text.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_CODE = 256 };

static bool is_refused(const Option *option)
{
    return !option->flag && !option->count && !option->number && !option->text && !option->list;
}

static void print_help(const Option *options, size_t n_options, const char *usage)
{
    printf("%s\n\nOptions:\n", usage);
    for (const Option *option = options; option < options + n_options; option++) {
        char names[96], letter[8] = "    ";
        if (is_refused(option))
            continue;
        if (option->letter)
            snprintf(letter, sizeof letter, "-%c, ", option->letter);
        snprintf(names, sizeof names, "%s--%s %s", letter, option->name,
                 option->value_name ? option->value_name : "");
        printf("  %-34s %s\n", names, option->help);
    }
}

static Status list_add(TextList *list, const char *text, Error *err)
{
    if (list->count == MAX_REPEATS)
        return FAIL_USAGE(err, "more than the limit of %d values", MAX_REPEATS);
    list->items[list->count++] = text;
    return STATUS_OK;
}

static Status set_flag(bool *flag, const char *value, int argc, char **argv, Error *err)
{
    /* Allen's switches take their value as the next word. */
    if (!value && optind < argc && argv[optind][0] != '-')
        value = argv[optind++];
    uint64_t number = 1;
    if (value)
        TRY(text_to_count(value, 0, 1, &number, err));
    *flag = number;
    return STATUS_OK;
}

static Status set_option(const Option *option, const char *value, int argc, char **argv, Error *err)
{
    if (option->flag)
        return set_flag(option->flag, value, argc, argv, err);
    /* getopt_long hands over the next word even if it is an option. */
    if (value && value == argv[optind - 1] && strncmp(value, "--", 2) == 0 && !is_refused(option))
        return FAIL_USAGE(err, "needs a value, but %.200s follows", value);
    if (option->count)
        return text_to_count(value, (uint64_t)option->low, (uint64_t)option->high, option->count, err);
    if (option->number)
        return text_to_number(value, option->low, option->high, option->number, err);
    if (option->list)
        return list_add(option->list, value, err);
    if (!option->text)
        return FAIL_USAGE(err, "%s", option->help);
    *option->text = value;
    return value[0] ? STATUS_OK : FAIL_USAGE(err, "needs a value");
}

static Status refuse_unknown(const Option *options, size_t n_options, const char *word, Error *err)
{
    char typed[128];
    const char *name = word + strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    Spelling spelling = {.typed = typed};
    for (size_t i = 0; i < n_options; i++)
        spelling_offer(&spelling, options[i].name);
    spelling_offer(&spelling, "help");
    return FAIL_USAGE(err, "no option \"%.200s\"; did you mean \"--%s\"?", word, spelling.nearest);
}

static const Option *option_with_code(const Option *options, size_t n_options, int code)
{
    for (size_t i = 0; i < n_options; i++)
        if (code && (code == FIRST_CODE + (int)i || code == options[i].letter))
            return &options[i];
    return NULL;
}

/* getopt_long takes any unique start of a name, which a new option could one day make ambiguous. */
static bool is_abbreviated(const char *word, const Option *option)
{
    return strncmp(word, "--", 2) == 0 && strcspn(word + 2, "=") != strlen(option->name);
}

Status options_parse(const Option *options, size_t n_options, const char *usage, int argc, char **argv,
                     TextList *operands, bool *helped, Error *err)
{
    assert(n_options <= MAX_OPTIONS);
    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[3 * MAX_OPTIONS + 4] = "-:h";
    for (size_t i = 0; i < n_options; i++) {
        const bool needs_value = !options[i].flag && !is_refused(&options[i]);
        table[i + 1] = (struct option){options[i].name, needs_value ? required_argument : optional_argument,
                                       NULL, FIRST_CODE + (int)i};
        if (options[i].letter)
            snprintf(letters + strlen(letters), 4, needs_value ? "%c:" : "%c::", options[i].letter);
    }
    *helped = false;
    for (optind = 0;;) {
        const char *word = argv[optind ? optind : 1];
        const int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == -1)
            return optind < argc ? FAIL_USAGE(err, "unexpected \"%s\"", argv[optind]) : STATUS_OK;
        const Option *option = option_with_code(options, n_options, code);
        if (code == 'h') {
            print_help(options, n_options, usage);
            *helped = true;
            return STATUS_OK;
        }
        if (code == ':')
            return FAIL_USAGE(err, "%s: needs a value", word);
        if (code == 1)
            TRY(operands
                    ? list_add(operands, optarg, err)
                    : FAIL_USAGE(err,
                                 "unexpected \"%s\": an option takes one word, and a list has commas in it",
                                 optarg));
        else if (!option || is_abbreviated(word, option))
            return refuse_unknown(options, n_options, word, err);
        else
            TRY_AT(set_option(option, optarg, argc, argv, err), err, "%.*s", (int)strcspn(word, "="), word);
    }
}
