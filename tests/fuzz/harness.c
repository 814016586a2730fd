/* A libFuzzer harness for the readers; doc/architecture.md says how to run it. LECTERN_FUZZ names
 * the reader, "table" or "model". Most of their logic is in Lua, so its lines count as coverage
 * too. */
#include "../c/embedded.h"

enum { COUNTERS = 1 << 16 };

[[gnu::section("__libfuzzer_extra_counters")]] static uint8_t counters[COUNTERS];

static void count_line(lua_State *, lua_Debug *frame) {
    static unsigned last;
    counters[(last * 257 + (unsigned)frame->currentline) % COUNTERS]++;
    last = (unsigned)frame->currentline;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static lua_State *L;
    if (!L) {
        L = luaL_newstate();
        run_embedded(L, "fuzz/readers.lua");
        lua_sethook(L, count_line, LUA_MASKLINE, 0);
    }
    lua_pushvalue(L, -1);
    lua_pushlstring(L, (const char *)bytes, length);
    if (lua_pcall(L, 1, 0, 0) == LUA_OK) return 0;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}
