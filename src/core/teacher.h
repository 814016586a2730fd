/* A network that makes examples: random inputs, and its own outputs plus Gaussian noise. */
#ifndef LECTERN_CORE_TEACHER_H
#define LECTERN_CORE_TEACHER_H

#include "core/inputs.h"

typedef struct {
    lectern_network *network;
    lectern_inputs inputs;
    double noise_sd;
    /* With `labels` the outputs become class labels before any noise, and a share `flip` of those
     * are wrong. */
    bool labels;
    double flip;
} lectern_teacher;

/* Rises whenever its examples may have changed. */
static inline uint64_t lectern_teacher_revision(const lectern_teacher *teacher) {
    return teacher->network->revision + (teacher->inputs.map ? teacher->inputs.map->revision : 0);
}

/* Fails if the teacher is to give labels, but its outputs stand for no classes. */
void lectern_teacher_check(lectern_host *host, const lectern_teacher *teacher);

/* Room for `rows` of the teacher's examples, in the precision of `kernel`. */
lectern_dataset lectern_teacher_dataset(lectern_host *host, const lectern_teacher *teacher,
                                        const lectern_kernel *kernel, size_t rows);

/* Fills such a dataset in the teacher's precision with the examples that `key` names. Fails if an
 * output is not finite. */
void lectern_teacher_fill(lectern_host *host, const lectern_teacher *teacher, lectern_key key,
                          const lectern_dataset *data);

#endif
