/* Dates as ISO 8601 writes them: 2025-02-01, perhaps followed by a time and a zone. */
#ifndef LECTERN_CORE_TEXT_DATE_H
#define LECTERN_CORE_TEXT_DATE_H

#include <stddef.h>

/* Sets `days` from the start of 1970, in UTC, if the whole text is a date. */
bool lectern_date_parse(const char *text, size_t length, double *days);

#endif
