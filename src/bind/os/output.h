/* An output, for other files that write to one. */
#ifndef LECTERN_BIND_OS_OUTPUT_H
#define LECTERN_BIND_OS_OUTPUT_H

#include "core/text/writer.h"

#include <lua.h>

/* That of the open output at `index`. A failure to write shows at the output's next method. */
lectern_writer *bind_writer(lua_State *L, int index);

#endif
