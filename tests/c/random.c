/* The random streams, against Random123 and against the distributions. */
#include "core/real.h"
#include "core/rng.h"
#include "support.h"

#include <Random123/philox.h>

enum { GROUPS = 62500, COUNT = GROUPS * LECTERN_GROUP };

static const lectern_key KEY = {{0x1234, 0xFEDCBA98, 77, 0x80000001}};

static void the_first_block_is_the_published_one(void **) {
    for (size_t k = 0; kernel_number(k); k++) {
        uint32_t words[LECTERN_GROUP];
        kernel_number(k)->words((lectern_key){}, 0, 1, words);
        const uint32_t block[] = {words[0], words[1], words[32], words[33]};
        assert_memory_equal(block, ((uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}),
                            sizeof block);
    }
}

static void every_word_is_that_of_random123(void **) {
    const uint64_t first = ((uint64_t)1 << 28) - 2; /* the counter's low word overflows here */
    for (size_t k = 0; kernel_number(k); k++) {
        uint32_t words[4][2][16][2];
        kernel_number(k)->words(KEY, first, 4, &words[0][0][0][0]);
        for (uint64_t i = 0; i < 64; i++) {
            const uint64_t position = 16 * first + i;
            const philox4x32_ctr_t block =
                philox4x32(((philox4x32_ctr_t){{(uint32_t)position, (uint32_t)(position >> 32),
                                                KEY.word[2], KEY.word[3]}}),
                           ((philox4x32_key_t){{KEY.word[0], KEY.word[1]}}));
            for (int w = 0; w < 4; w++)
                assert_int_equal(words[i / 16][w / 2][i % 16][w % 2], block.v[w]);
        }
    }
}

static const void *draws_of(const lectern_kernel *kernel, lectern_distribution distribution) {
    void *draws = lectern_allocate(host, COUNT, kernel->real_bytes);
    kernel->draw(KEY, distribution, 0, GROUPS, nullptr, draws);
    return draws;
}

/* Checks the first four moments, and the correlations that the layout could cause, to 4.5 standard
 * errors. */
static void check_moments(const lectern_kernel *kernel, const void *draws,
                          const double moments[9]) {
    static const size_t LAGS[] = {1, 2, 32, 64};
    double sums[5] = {}, products[4] = {}, squares[4] = {};
    for (size_t i = 0; i < COUNT; i++) {
        const double x = lectern_real_get(kernel, draws, i),
                     powers[] = {1, x, x * x, x * x * x, x * x * x * x};
        for (int p = 1; p <= 4; p++) sums[p] += powers[p];
        for (int l = 0; l < 4; l++) {
            const double y = lectern_real_get(kernel, draws, (i + LAGS[l]) % COUNT);
            products[l] += x * y;
            squares[l] += (x * x - moments[2]) * (y * y - moments[2]);
        }
    }
    const double error = 4.5 / sqrt(COUNT);
    for (size_t p = 1; p <= 4; p++) {
        assert_close(sums[p] / COUNT, moments[p],
                     error * sqrt(moments[2 * p] - moments[p] * moments[p]));
        assert_close(products[p - 1] / COUNT, 0, error * moments[2]);
        assert_close(squares[p - 1] / COUNT, 0, error * (moments[4] - moments[2] * moments[2]));
    }
}

static void draws_have_the_right_moments(void **state) {
    for (size_t k = 0; kernel_number(k); k++) {
        const lectern_kernel *kernel = kernel_number(k);
        check_moments(kernel, draws_of(kernel, LECTERN_NORMAL),
                      (double[]){1, 0, 1, 0, 3, 0, 15, 0, 105});
        check_moments(kernel, draws_of(kernel, LECTERN_BINARY),
                      (double[]){1, 0, 1, 0, 1, 0, 1, 0, 1});
        check_moments(kernel, draws_of(kernel, LECTERN_UNIFORM),
                      (double[]){1, 0, 1 / 3., 0, 1 / 5., 0, 1 / 7., 0, 1 / 9.});
        free_everything(state);
    }
}

static void gaussian_tails_are_right(void **state) {
    for (size_t k = 0; kernel_number(k); k++) {
        const void *draws = draws_of(kernel_number(k), LECTERN_NORMAL);
        for (int step = -9; step <= 9; step++) {
            const double edge = step / 2.0, share = erfc(fabs(edge) / sqrt(2)) / 2;
            double beyond = 0;
            for (size_t i = 0; i < COUNT; i++)
                beyond +=
                    (lectern_real_get(kernel_number(k), draws, i) - edge) * (step < 0 ? -1 : 1) > 0;
            assert_close(beyond, COUNT * share, 4 * sqrt(COUNT * share * (1 - share)));
        }
        free_everything(state);
    }
}

static void all_kernels_draw_alike(void **) {
    const lectern_kernel *first = kernel_number(0);
    const void *expected = draws_of(first, LECTERN_NORMAL);
    for (size_t k = 1; kernel_number(k); k++) {
        const void *draws = draws_of(kernel_number(k), LECTERN_NORMAL);
        /* A radius near zero magnifies the rounding of its uniform draw. */
        const double tolerance = kernel_number(k)->precision == LECTERN_SINGLE ? 1e-4 : 1e-13;
        for (size_t i = 0; i < 10000; i++)
            assert_close(lectern_real_get(kernel_number(k), draws, i),
                         lectern_real_get(first, expected, i), tolerance);
    }
}

static void indices_in_vectors_are_those_drawn_one_by_one(void **) {
    enum { DRAWS = 2500 };
    const uint32_t mosts[] = {1, 2, 7, 32, 33, 100, 2000, 100000000};
    for (size_t k = 0; kernel_number(k); k++)
        for (size_t c = 0; c < 2 * sizeof mosts / sizeof *mosts; c++) {
            const uint32_t most = mosts[c / 2];
            const lectern_bounds bounds = {c % 2 ? most / 2 + 1 : most, most, c % 2};
            lectern_rng all, single;
            lectern_rng_start(&all, kernel_number(k), KEY);
            all.position = 5 * c;
            single = all;
            uint32_t indices[DRAWS];
            lectern_rng_indices(&all, bounds, DRAWS, indices);
            for (uint32_t i = 0; i < DRAWS; i++) {
                const uint32_t bound = bounds.rises ? (bounds.first - 1 + i) % most + 1 : most;
                assert_int_equal(indices[i], lectern_rng_index(&single, bound));
            }
            assert_int_equal(all.position, single.position);
        }
}

static void every_order_of_four_is_as_likely(void **) {
    enum { TRIES = 240000 };
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), KEY);
    int counts[256] = {}, seen = 0;
    for (int i = 0; i < TRIES; i++) {
        uint32_t order[4] = {};
        lectern_rng_shuffle(nullptr, &rng, 4, 1, order);
        counts[order[0] | order[1] << 2 | order[2] << 4 | order[3] << 6]++;
    }
    for (int code = 0; code < 256; code++) {
        seen += counts[code] > 0;
        if (counts[code]) assert_close(counts[code], TRIES / 24.0, 400);
    }
    assert_int_equal(seen, 24);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_block_is_the_published_one),
        cmocka_unit_test(every_word_is_that_of_random123),
        cmocka_unit_test(draws_have_the_right_moments),
        cmocka_unit_test(gaussian_tails_are_right),
        cmocka_unit_test(all_kernels_draw_alike),
        cmocka_unit_test(indices_in_vectors_are_those_drawn_one_by_one),
        cmocka_unit_test(every_order_of_four_is_as_likely),
    };
    return cmocka_run_group_tests(tests, nullptr, free_everything);
}
