/* Output that could not be written, where no call was left to report it. Lua's `print` says nothing
 * of a failure, and neither does a file that is closed by the collector, by <close> or at exit. */
#ifndef LECTERN_BIND_OS_STREAMS_H
#define LECTERN_BIND_OS_STREAMS_H

#include <lua.h>

/* From now on such a loss is noted, in this process and in its forks. Only the program calls this.
 */
void bind_watch_streams(lua_State *L);

/* Flushes standard output and the files that are still open. L is nullptr once Lua has been closed.
 */
void bind_flush_streams(lua_State *L);

/* The message for the first loss, or nullptr if there was none. */
const char *bind_lost_output(void);

#endif
