/* The clock, the terminal and the processor, for the Lua half of the library. */
#ifndef LECTERN_BIND_OS_SYSTEM_H
#define LECTERN_BIND_OS_SYSTEM_H

/* Seconds since some fixed moment. */
double bind_now(void);

#endif
