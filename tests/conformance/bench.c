#include "tests/conformance/bench.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

static const char *const LOWER_LEVELS[] = {"baseline", "avx2"};

int n_targets(void)
{
    return n_test_backends() + (int)COUNT_OF(LOWER_LEVELS);
}

Bench bench_open_backend(const char *backend)
{
    char executable[PATH_MAX];
    ck_assert(realpath("/proc/self/exe", executable));
    const char *plugin = text_of("%s/libconformance_plugin.so", dirname(executable));
    ck_assert_msg(dlopen(plugin, RTLD_NOW), "%s", dlerror());

    Error err;
    Bench bench;
    ASSERT_OK(wn_device_open(backend, "0", &bench.device, &err));
    ASSERT_OK(wn_context_create(bench.device, &bench.context, &err));
    return bench;
}

Bench bench_open(int target)
{
    if (target < n_test_backends())
        return bench_open_backend(test_backends()[target]);
    setenv("WINNOW_CPU_LEVEL", LOWER_LEVELS[target - n_test_backends()], 1);
    const Bench bench = bench_open_backend("cpu");
    unsetenv("WINNOW_CPU_LEVEL");
    return bench;
}

void bench_close(Bench bench)
{
    Error err;
    ASSERT_OK(wn_peek_at_last_error(bench.device, &err));
    wn_context_destroy(bench.context);
    wn_device_close(bench.device);
}

uint32_t *bench_upload(Bench bench, const uint32_t *words, size_t count)
{
    Error err;
    void *copy;
    ASSERT_OK(wn_malloc(bench.device, &copy, 4 * (count + VECTOR_SLACK), &err));
    ASSERT_OK(wn_memset_async(bench.context, copy, 0, 4 * (count + VECTOR_SLACK), &err));
    ASSERT_OK(wn_memcpy_async(bench.context, copy, words, 4 * count, MEMCPY_HOST_TO_DEVICE, &err));
    ASSERT_OK(wn_synchronize(bench.context, &err));
    return copy;
}

uint32_t *bench_run(Bench bench, const char *kernel, Grid grid, Parameters a, size_t n_in)
{
    Error err;
    const size_t n_out = (size_t)grid.n_blocks * a.stride;
    uint32_t *out = calloc(n_out + 1, 4), *in = bench_upload(bench, a.in, n_in);
    a.in = in;
    a.out = bench_upload(bench, out, n_out);
    ASSERT_OK(wn_launch(bench.context, kernel, grid, &a, sizeof a, &err));
    ASSERT_OK(wn_memcpy_async(bench.context, out, a.out, 4 * n_out, MEMCPY_DEVICE_TO_HOST, &err));
    ASSERT_OK(wn_synchronize(bench.context, &err));
    wn_free(bench.device, in);
    wn_free(bench.device, a.out);
    return out;
}

void bench_expect(Bench bench, const char *kernel, Grid grid, Parameters a, size_t n_in,
                  const uint32_t *expected)
{
    uint32_t *out = bench_run(bench, kernel, grid, a, n_in);
    const DeviceInfo *info = wn_device_info(bench.device);
    for (size_t i = 0; i < (size_t)grid.n_blocks * a.stride; i++)
        if (out[i] != expected[i % a.stride])
            ck_abort_msg("%s on %s %s, %u items, blocks of %u: word %zu of block %zu is %#x, not %#x", kernel,
                         info->backend, info->name, a.count, grid.block_size, i % a.stride, i / a.stride,
                         out[i], expected[i % a.stride]);
    free(out);
}
