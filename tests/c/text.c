/* Numbers to and from text, against the C library. */
#include "core/rng.h"
#include "core/text/number.h"
#include "support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void any_double_comes_back_exactly(void **) {
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), (lectern_key){{1}});
    for (int i = 0; i < 100000; i++) {
        const uint64_t bits = lectern_rng_bits(&rng);
        double value, back;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value)) continue;
        char text[LECTERN_NUMBER_BYTES];
        lectern_number_parse(text, lectern_number_format(value, 0, text), '.', &back);
        assert_memory_equal(&back, &value, sizeof value);
    }
}

static void check_against_printf(double value) {
    char ours[LECTERN_NUMBER_BYTES], expected[400];
    int digits = 15;
    do snprintf(expected, sizeof expected, "%.*g", digits++, value);
    while (strtod(expected, nullptr) != value);
    assert_int_equal(lectern_number_format(value, 0, ours), strlen(expected));
    assert_string_equal(ours, expected);
}

static void numbers_are_written_as_printf_writes_them(void **) {
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), (lectern_key){{3}});
    const char *asked = getenv("ROUNDS");
    const long rounds = asked ? strtol(asked, nullptr, 10) : 20000;
    for (long i = 0; i < rounds; i++) {
        const double normal = lectern_rng_normal(&rng);
        check_against_printf(ldexp(normal, (int)lectern_rng_index(&rng, 2090) - 1070));
        check_against_printf(normal * pow(10, (double)(i % 40 - 15)));
        check_against_printf((float)(normal * pow(10, (double)(i % 12 - 4)))); /* often a tie */
        check_against_printf(round(normal * 1e4) / pow(10, (double)(i % 9)));
        check_against_printf((double)(lectern_rng_bits(&rng) >> i % 64));
    }
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        const double edges[] = {ldexp(1, exponent), pow(10, floor(exponent * 0.301))};
        for (size_t e = 0; e < 2; e++) {
            check_against_printf(edges[e]);
            check_against_printf(nextafter(edges[e], 0));
            check_against_printf(-nextafter(edges[e], INFINITY));
        }
    }
    check_against_printf(DBL_MAX);
}

static void short_numbers_round_as_strtod_does(void **) {
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), (lectern_key){{2}});
    for (int i = 0; i < 200000; i++) {
        char text[64];
        const double size = pow(10, 30 * lectern_rng_uniform(&rng) - 15);
        const int length = snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*E", i % 21,
                                    size * lectern_rng_normal(&rng));
        double value;
        lectern_number_parse(text, (size_t)length, '.', &value);
        assert_close(value, strtod(text, nullptr), 0);
    }
}

static void fields_have_their_forms(void **) {
    static const struct {
        const char *text;
        char mark;
        lectern_form form;
        double value;
    } CASES[] = {
        {"3504.", '.', LECTERN_MARKED, 3504},
        {".11", '.', LECTERN_MARKED, 0.11},
        {" +7 ", '.', LECTERN_PLAIN, 7},
        {"\xE2\x88\x92"
         "2,5",
         ',', LECTERN_MARKED, -2.5},
        {"1,234.5", '.', LECTERN_GROUPED, 1234.5},
        {"1.234.567", ',', LECTERN_GROUPED, 1234567},
        {"1,234", '.', LECTERN_DOUBTFUL, 1234},
        {"0,234", '.', LECTERN_WORD, 0},
        {"1,5", '.', LECTERN_WORD, 0},
        {"12,", ',', LECTERN_WORD, 0},
        {"1e", '.', LECTERN_WORD, 0},
        {"1e999", '.', LECTERN_WORD, 0},
        {"0x10", '.', LECTERN_WORD, 0},
        {"inf", '.', LECTERN_WORD, 0},
        {".", '.', LECTERN_BLANK, 0},
        {"2024-01-02", '.', LECTERN_DATE, 19724},
        {"2024-13-02", '.', LECTERN_WORD, 0},
        {"", '.', LECTERN_MISSING, 0},
        {"nan", '.', LECTERN_MISSING, 0},
        {"?", '.', LECTERN_MISSING, 0},
        {" NA ", '.', LECTERN_MISSING, 0},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        double value;
        assert_int_equal(
            lectern_number_parse(CASES[i].text, strlen(CASES[i].text), CASES[i].mark, &value),
            CASES[i].form);
        if (CASES[i].form > LECTERN_WORD)
            assert_close(value, CASES[i].value, 0);
        else
            assert_true(isnan(value));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_double_comes_back_exactly),
                                       cmocka_unit_test(numbers_are_written_as_printf_writes_them),
                                       cmocka_unit_test(short_numbers_round_as_strtod_does),
                                       cmocka_unit_test(fields_have_their_forms)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
