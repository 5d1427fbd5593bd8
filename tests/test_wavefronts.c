/* The block primitives on wavefronts of 64, as AMD's cards have, with no such card: each lane is a thread of
 * the host, in a dialect of this file's own. */
#include "tests/support/support.h"

#include <math.h>
#include <pthread.h>

enum { MAX_THREADS = 200, N_VALUES = 1000 };

static _Thread_local uint32_t this_thread;
static uint32_t threads_in_block, exchanged[MAX_THREADS];
static pthread_barrier_t whole_block, wavefronts[MAX_THREADS / 64 + 1];

#define DIALECT_CPU 0
#define WARP_SIZE 64U
#define MIN_WARP_SIZE 32
#define INLINE static inline __attribute__((unused))
#define NO_UNROLL
#define thread_index() this_thread
#define block_size() threads_in_block
#define block_barrier() pthread_barrier_wait(&whole_block)
#define atomic_add_u32(target, value) __atomic_fetch_add(target, value, __ATOMIC_RELAXED)
#define atomic_min_u32(target, value) ck_abort_msg("not needed here")
#define float_bits(value) (((Word){.number = (value)}).bits)
#define bits_float(word) (((Word){.bits = (word)}).number)

typedef union {
    float number;
    uint32_t bits;
} Word;

static uint32_t warp_shuffle_up(uint32_t value, uint32_t distance)
{
    exchanged[this_thread] = value;
    pthread_barrier_wait(&wavefronts[this_thread / WARP_SIZE]);
    const uint32_t lower = this_thread % WARP_SIZE >= distance ? exchanged[this_thread - distance] : value;
    pthread_barrier_wait(&wavefronts[this_thread / WARP_SIZE]);
    return lower;
}

#include "backend/dialect/math.h"

#include "backend/dialect/loops.h"

#include "backend/dialect/block.h"

static Block the_block;
static uint32_t the_values[N_VALUES], totals[MAX_THREADS];

static void *scan_as_thread(void *index)
{
    this_thread = (uint32_t)(uintptr_t)index;
    totals[this_thread] = block_scan(&the_block, the_values, N_VALUES);
    return NULL;
}

static const uint32_t BLOCK_SIZES[] = {1, 32, 63, 64, 65, 128, MAX_THREADS};

START_TEST(a_scan_is_right_on_whole_and_partial_wavefronts)
{
    threads_in_block = BLOCK_SIZES[_i];
    pthread_barrier_init(&whole_block, NULL, threads_in_block);
    for (uint32_t w = 0; w * WARP_SIZE < threads_in_block; w++)
        pthread_barrier_init(&wavefronts[w], NULL, min_u32(WARP_SIZE, threads_in_block - w * WARP_SIZE));
    for (uint32_t i = 0; i < N_VALUES; i++)
        the_values[i] = 2 * i + 1;

    pthread_t threads[MAX_THREADS];
    for (uintptr_t t = 0; t < BLOCK_SIZES[_i]; t++)
        ck_assert_int_eq(pthread_create(&threads[t], NULL, scan_as_thread, (void *)t), 0);
    for (uint32_t t = 0; t < BLOCK_SIZES[_i]; t++) {
        pthread_join(threads[t], NULL);
        ck_assert_uint_eq(totals[t], N_VALUES * N_VALUES);
    }
    for (uint32_t i = 0; i < N_VALUES; i++)
        ck_assert_uint_eq(the_values[i], i * i);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_scan_is_right_on_whole_and_partial_wavefronts, 0,
                        (int)COUNT_OF(BLOCK_SIZES));
}
