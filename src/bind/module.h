/* The C half of the library, `require "lectern.core"`. */
#ifndef LECTERN_BIND_MODULE_H
#define LECTERN_BIND_MODULE_H

#include "kernel/kernel.h"

#include <lua.h>

[[gnu::visibility("default")]] int luaopen_lectern_core(lua_State *L);

/* The kernel that this process uses. */
const lectern_kernel *bind_kernel(lectern_precision precision);

/* Each adds its part to the module's table, which is on top of the stack. */
void bind_open_check(lua_State *L);
void bind_open_array(lua_State *L);
void bind_open_matrix(lua_State *L);
void bind_open_decompose(lua_State *L);
void bind_open_state(lua_State *L);
void bind_open_rng(lua_State *L);
void bind_open_dataset(lua_State *L);
void bind_open_network(lua_State *L);
void bind_open_inspection(lua_State *L);
void bind_open_teacher(lua_State *L);
void bind_open_trainer(lua_State *L);
void bind_open_job(lua_State *L);
void bind_open_scouts(lua_State *L);
void bind_open_monitor(lua_State *L);
void bind_open_rho(lua_State *L);
void bind_open_database(lua_State *L);
void bind_open_table(lua_State *L);
void bind_open_filter(lua_State *L);
void bind_open_columns(lua_State *L);
void bind_open_theory(lua_State *L);
void bind_open_process(lua_State *L);
void bind_open_file(lua_State *L);
void bind_open_output(lua_State *L);
void bind_open_observe(lua_State *L);
void bind_open_frame(lua_State *L);
void bind_open_values(lua_State *L);
void bind_open_points(lua_State *L);
void bind_open_system(lua_State *L);

#endif
