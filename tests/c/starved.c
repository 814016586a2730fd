/* Calls every public function while Lua's allocations fail, and checks that nothing leaks. Under
 * the sanitizers this also finds any crash or any leak of another library's memory. */
#include "embedded.h"
#include "support.h"

#include <dirent.h>

static long allowed = -1; /* allocations until they fail; negative for no limit */
static size_t in_use;

static void *allocate(void *, void *block, size_t old_size, size_t size) {
    if (!block) old_size = 0;
    if (size > old_size && allowed == 0) return nullptr;
    if (size > old_size && allowed > 0) allowed--;
    in_use += size - old_size;
    if (size) return realloc(block, size);
    free(block);
    return nullptr;
}

/* starve(count, f, ...) is pcall(f, ...) with only so many allocations. */
static int starve(lua_State *L) {
    allowed = (long)luaL_checkinteger(L, 1);
    const int status = lua_pcall(L, lua_gettop(L) - 2, 0, 0);
    allowed = -1;
    lua_pushboolean(L, status == LUA_OK);
    return 1;
}

static int open_descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static void failed_allocations_are_only_errors(void **) {
    const int descriptors = open_descriptors();
    lua_State *L = lua_newstate(allocate, nullptr);
    lua_register(L, "starve", starve);
    run_embedded(L, "c/starved.lua");
    assert_true(lua_tointeger(L, -1) > 1000); /* calls that did fail */
    lua_close(L);
    assert_int_equal(in_use, 0);
    assert_int_equal(open_descriptors(), descriptors);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failed_allocations_are_only_errors)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
