/* Each call of the backend interface, on every backend that has a device here. */
#include "tests/conformance/bench.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>

enum { N_WORDS = 1 << 14, N_BYTES = 4 * N_WORDS, N_THREADS = 4, N_ROUNDS = 20 };

static void *device_memory(Bench bench, size_t bytes)
{
    Error err;
    void *memory;
    ASSERT_OK(wn_malloc(bench.device, &memory, bytes, &err));
    return memory;
}

static void draw_bytes(uint8_t *bytes, uint64_t seed)
{
    for (size_t i = 0; i < N_BYTES; i++)
        bytes[i] = (uint8_t)random_u32(&seed);
}

/* Block b of try_parameters writes scale * in + offset + b * a prime. */
static void expect_kernel_runs(Bench bench)
{
    const uint32_t in[] = {10, 20, 30}, expected[] = {18, 43, 68, 20, 46, 73};
    const Parameters a = {.in = in, .count = 3, .stride = 3, .flag = true, .scale = 2.5f, .offset = -7};
    uint32_t *out = bench_run(bench, "try_parameters", (Grid){2, 32}, a, 3);
    ck_assert_mem_eq(out, expected, sizeof expected);
    free(out);
}

START_TEST(a_device_describes_itself_and_a_wrong_one_is_refused)
{
    Error err;
    Device *none;
    uint32_t count;
    const char *backend = test_backends()[_i];
    const Bench bench = bench_open(_i);
    const DeviceInfo *info = wn_device_info(bench.device);
    ck_assert_str_eq(info->backend, backend);
    ck_assert(info->name[0] && info->index == 0 && info->n_processors > 0 && info->memory_bytes > 1 << 28);
    bench_close(bench);
    ASSERT_OK(wn_device_count(backend, &count, &err));
    ck_assert_int_ne(wn_device_open(backend, text_of("%u", count), &none, &err), STATUS_OK);
    ASSERT_CONTAINS(err.message, "device number");
    ck_assert_int_ne(wn_device_open(backend, "ffff:ff:1f.0", &none, &err), STATUS_OK);
    ASSERT_CONTAINS(err.message, "ffff:ff:1f.0");
    ck_assert_ptr_null(none);
}
END_TEST

/* Passes the bytes through each kind of copy in turn, at odd addresses. */
static void expect_round_trip(Bench bench, uint8_t *host, bool by_default, bool in_context)
{
    Error err;
    static uint8_t source[N_BYTES];
    uint8_t *one = device_memory(bench, N_BYTES), *two = device_memory(bench, N_BYTES);
    uint8_t *const stops[] = {source, host + 1, one + 2, two + 3, host + N_BYTES, host + 2 * N_BYTES};
    const MemcpyKind kinds[] = {MEMCPY_HOST_TO_HOST, MEMCPY_HOST_TO_DEVICE, MEMCPY_DEVICE_TO_DEVICE,
                                MEMCPY_DEVICE_TO_HOST, MEMCPY_HOST_TO_HOST};
    const size_t size = N_BYTES - 5;
    draw_bytes(source, 2 * by_default + in_context);
    memset(host, 0, 3 * N_BYTES);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const MemcpyKind kind = by_default ? MEMCPY_DEFAULT : kinds[i];
        ASSERT_OK(in_context ? wn_memcpy_async(bench.context, stops[i + 1], stops[i], size, kind, &err)
                             : wn_memcpy(bench.device, stops[i + 1], stops[i], size, kind, &err));
    }
    if (in_context)
        ASSERT_OK(wn_synchronize(bench.context, &err));
    ck_assert_mem_eq(host + 2 * N_BYTES, source, size);
    ck_assert_uint_eq(host[2 * N_BYTES + size], 0);
    wn_free(bench.device, one);
    wn_free(bench.device, two);
}

START_TEST(every_kind_of_copy_arrives_in_order)
{
    Error err;
    const Bench bench = bench_open(_i);
    void *pinned, *ordinary = aligned_alloc(4096, 3 * N_BYTES);
    ASSERT_OK(wn_malloc_host(bench.device, &pinned, 3 * N_BYTES, &err));
    for (int way = 0; way < 8; way++)
        expect_round_trip(bench, way & 4 ? pinned : ordinary, way & 2, way & 1);
    for (HostRegisterKind kind = HOST_REGISTER_DEFAULT; kind <= HOST_REGISTER_MAPPED; kind++) {
        ASSERT_OK(wn_host_register(bench.device, ordinary, 3 * N_BYTES, kind, &err));
        expect_round_trip(bench, ordinary, false, true);
        ASSERT_OK(wn_host_unregister(bench.device, ordinary, &err));
    }
    free(ordinary);
    wn_free_host(bench.device, pinned);
    bench_close(bench);
}
END_TEST

START_TEST(memset_fills_exactly_its_bytes)
{
    Error err;
    const Bench bench = bench_open(_i);
    uint8_t *memory = device_memory(bench, 256), expected[256], found[256];
    const size_t ranges[][2] = {{0, 256}, {1, 1}, {3, 6}, {16, 64}, {100, 7}, {252, 4}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const int value = 0x1F0 + (int)i;
        memset(expected + ranges[i][0], value, ranges[i][1]);
        ASSERT_OK(i < 3 ? wn_memset(bench.device, memory + ranges[i][0], value, ranges[i][1], &err)
                        : wn_memset_async(bench.context, memory + ranges[i][0], value, ranges[i][1], &err));
    }
    ASSERT_OK(wn_synchronize(bench.context, &err));
    ASSERT_OK(wn_memcpy(bench.device, found, memory, sizeof found, MEMCPY_DEVICE_TO_HOST, &err));
    ck_assert_mem_eq(found, expected, sizeof found);
    wn_free(bench.device, memory);
    bench_close(bench);
}
END_TEST

START_TEST(zero_sizes_are_no_work)
{
    Error err;
    const Bench bench = bench_open(_i);
    const Parameters nowhere = {.count = 1};
    void *memory = &err, *pinned = &err;
    ASSERT_OK(wn_malloc(bench.device, &memory, 0, &err));
    ASSERT_OK(wn_malloc_host(bench.device, &pinned, 0, &err));
    ck_assert(!memory && !pinned);
    ASSERT_OK(wn_memcpy(bench.device, NULL, NULL, 0, MEMCPY_HOST_TO_DEVICE, &err));
    ASSERT_OK(wn_memset(bench.device, NULL, 1, 0, &err));
    ASSERT_OK(wn_memcpy_async(bench.context, NULL, NULL, 0, MEMCPY_DEFAULT, &err));
    ASSERT_OK(wn_memset_async(bench.context, NULL, 1, 0, &err));
    ASSERT_OK(wn_launch(bench.context, "try_parameters", (Grid){0, 32}, &nowhere, sizeof nowhere, &err));
    ASSERT_OK(wn_synchronize(bench.context, &err));
    ck_assert_int_eq(wn_host_register(bench.device, &err, 0, HOST_REGISTER_DEFAULT, &err), STATUS_FAILED);
    wn_free(bench.device, NULL);
    wn_free_host(bench.device, NULL);
    bench_close(bench);
}
END_TEST

START_TEST(a_failed_allocation_leaves_the_device_usable)
{
    Error err;
    void *memory;
    const Bench bench = bench_open(_i);
    const size_t too_much = wn_device_info(bench.device)->memory_bytes + 1;
    ck_assert_int_eq(wn_malloc(bench.device, &memory, too_much, &err), STATUS_NO_MEMORY);
    ASSERT_CONTAINS(err.message, text_of("no room for %zu bytes of device memory", too_much));
    ck_assert_ptr_null(memory);
    ck_assert_int_eq(wn_malloc(bench.device, &memory, SIZE_MAX, &err), STATUS_NO_MEMORY);
    ck_assert_int_eq(wn_malloc_host(bench.device, &memory, SIZE_MAX, &err), STATUS_NO_MEMORY);
    ASSERT_CONTAINS(err.message, "of host memory");
    expect_kernel_runs(bench);
    bench_close(bench);
}
END_TEST

START_TEST(a_wrong_launch_is_refused_by_name)
{
    Error err;
    const Bench bench = bench_open(_i);
    const Parameters a = {0};
    ck_assert_int_eq(wn_kernel_prepare(bench.device, "try_nothing", &err), STATUS_FAILED);
    ASSERT_CONTAINS(err.message, "kernel try_nothing");
    ck_assert_int_eq(wn_launch(bench.context, "try_nothing", (Grid){1, 1}, &a, sizeof a, &err),
                     STATUS_FAILED);
    for (uint32_t size = 0; size <= MAX_BLOCK_SIZE + 1; size += MAX_BLOCK_SIZE + 1) {
        ck_assert_int_eq(wn_launch(bench.context, "try_parameters", (Grid){1, size}, &a, sizeof a, &err),
                         STATUS_FAILED);
        ASSERT_CONTAINS(err.message, "a block has 1 to 1024 threads");
    }
    bench_close(bench);
}
END_TEST

START_TEST(kernels_run_after_a_reset)
{
    Error err;
    Bench bench = bench_open(_i);
    ASSERT_OK(wn_kernel_prepare(bench.device, "try_parameters", &err));
    expect_kernel_runs(bench);
    wn_context_destroy(bench.context);
    ASSERT_OK(wn_device_reset(bench.device, &err));
    ASSERT_OK(wn_context_create(bench.device, &bench.context, &err));
    expect_kernel_runs(bench);
    bench_close(bench);
}
END_TEST

/* Queues launches that each add one more than the last, changing the parameters as soon as each returns. */
static void queue_additions(Bench bench, uint32_t *words, int32_t first)
{
    Error err;
    Parameters a = {.in = words, .out = words, .count = N_WORDS, .flag = true, .scale = 1};
    ASSERT_OK(wn_memset_async(bench.context, words, 0, N_BYTES, &err));
    for (a.offset = first; a.offset < first + N_ROUNDS; a.offset++)
        ASSERT_OK(wn_launch(bench.context, "try_parameters", (Grid){1, 32}, &a, sizeof a, &err));
}

START_TEST(the_timer_counts_the_queued_work_in_seconds)
{
    Error err;
    const Bench bench = bench_open(_i);
    uint32_t *words = device_memory(bench, N_BYTES);
    for (int round = 0; round < 2; round++) {
        double seconds = 0;
        const double before = clock_seconds();
        ASSERT_OK(wn_timer_start(bench.context, &err));
        queue_additions(bench, words, 0);
        ASSERT_OK(wn_timer_stop(bench.context, &seconds, &err));
        ck_assert_double_gt(seconds, 1e-6);
        ck_assert_double_le(seconds, 2 * (clock_seconds() - before));
    }
    wn_free(bench.device, words);
    bench_close(bench);
}
END_TEST

START_TEST(freeing_memory_waits_for_the_work_that_uses_it)
{
    Error err;
    const Bench bench = bench_open(_i);
    uint32_t *words = device_memory(bench, 64 << 20), last = 0;
    queue_additions(bench, words, 0);
    ASSERT_OK(wn_memcpy_async(bench.context, &last, words + N_WORDS - 1, 4, MEMCPY_DEVICE_TO_HOST, &err));
    wn_free(bench.device, words);
    ASSERT_OK(wn_synchronize(bench.context, &err));
    ck_assert_uint_eq(last, N_ROUNDS * (N_ROUNDS - 1) / 2);
    bench_close(bench);
}
END_TEST

typedef struct {
    Device *device;
    int32_t first;
} Worker;

static void *work(void *argument)
{
    Error err;
    const Worker *worker = argument;
    Bench bench = {.device = worker->device};
    ASSERT_OK(wn_context_create(bench.device, &bench.context, &err));
    for (int32_t first = worker->first; first < worker->first + 5; first++) {
        uint32_t *words = device_memory(bench, N_BYTES), last = 0;
        queue_additions(bench, words, first);
        ASSERT_OK(wn_synchronize(bench.context, &err));
        ASSERT_OK(wn_memcpy(bench.device, &last, words + N_WORDS - 1, 4, MEMCPY_DEVICE_TO_HOST, &err));
        ck_assert_uint_eq(last, N_ROUNDS * first + N_ROUNDS * (N_ROUNDS - 1) / 2);
        wn_free(bench.device, words);
    }
    wn_context_destroy(bench.context);
    return NULL;
}

START_TEST(threads_share_the_devices_of_all_backends_at_once)
{
    enum { MAX_BACKENDS = 4 };
    Bench benches[MAX_BACKENDS] = {0};
    Worker workers[MAX_BACKENDS * N_THREADS];
    pthread_t threads[MAX_BACKENDS * N_THREADS];
    const int n_backends = n_test_backends();
    for (int b = 0; b < n_backends; b++)
        benches[b] = bench_open(b);
    for (int t = 0; t < n_backends * N_THREADS; t++) {
        workers[t] = (Worker){benches[t / N_THREADS].device, 100 * t};
        ck_assert_int_eq(pthread_create(&threads[t], NULL, work, &workers[t]), 0);
    }
    for (int t = 0; t < n_backends * N_THREADS; t++)
        pthread_join(threads[t], NULL);
    for (int b = 0; b < n_backends; b++)
        bench_close(benches[b]);
}
END_TEST

void add_tests(TCase *tests)
{
    const int n = n_test_backends();
    tcase_add_loop_test(tests, a_device_describes_itself_and_a_wrong_one_is_refused, 0, n);
    tcase_add_loop_test(tests, every_kind_of_copy_arrives_in_order, 0, n);
    tcase_add_loop_test(tests, memset_fills_exactly_its_bytes, 0, n);
    tcase_add_loop_test(tests, zero_sizes_are_no_work, 0, n);
    tcase_add_loop_test(tests, a_failed_allocation_leaves_the_device_usable, 0, n);
    tcase_add_loop_test(tests, a_wrong_launch_is_refused_by_name, 0, n);
    tcase_add_loop_test(tests, kernels_run_after_a_reset, 0, n);
    tcase_add_loop_test(tests, the_timer_counts_the_queued_work_in_seconds, 0, n);
    tcase_add_loop_test(tests, freeing_memory_waits_for_the_work_that_uses_it, 0, n);
    tcase_add_test(tests, threads_share_the_devices_of_all_backends_at_once);
}
