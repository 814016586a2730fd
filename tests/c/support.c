#include "support.h"

#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    lectern_guard guard;
} block;

static block *blocks;

static void *allocate(lectern_host *, size_t bytes) {
    block *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh) abort();
    *fresh = (block){blocks, {}};
    blocks = fresh;
    return fresh + 1;
}

static lectern_guard *guard(lectern_host *self) {
    return &((block *)allocate(self, 0) - 1)->guard;
}

/* It is full of NaN, which must never reach a result. */
static void *workspace(lectern_host *, size_t bytes) {
    static void *memory;
    free(memory);
    memory = malloc(bytes);
    if (!memory) abort();
    return memset(memory, 0xFF, bytes);
}

static void fail_test(lectern_host *, lectern_cause, const char *message) {
    fail_msg("the core failed: %s", message);
}

static void go_on(lectern_host *) {}

lectern_host *const host = &(lectern_host){allocate, guard, workspace, fail_test, go_on};

int free_everything(void **) {
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        lectern_release(&blocks->guard);
        free(blocks);
    }
    return 0;
}

const lectern_kernel *kernel_number(size_t index) {
    const char *name = lectern_kernel_available(index / 2);
    return name ? lectern_kernel_find(name, (lectern_precision)(index % 2)) : nullptr;
}
