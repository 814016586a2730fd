/* Online backprop on a dataset or on a teacher's stream.
 *
 * The example for an update is a function of the key and the update's number. So a trainer's state
 * is its network, its velocities and its count, and a run can be cut anywhere. */
#ifndef LECTERN_CORE_TRAINER_H
#define LECTERN_CORE_TRAINER_H

#include "core/teacher.h"

typedef enum { LECTERN_SHUFFLE, LECTERN_RANDOM, LECTERN_FIXED } lectern_order;

typedef struct {
    lectern_network *network;
    const lectern_dataset *data;    /* in the network's precision; or NULL, and then */
    const lectern_teacher *teacher; /* gives a fresh example for each update */
    lectern_order order;
    double momentum, weight_decay;
    lectern_key key;
} lectern_training;

typedef struct {
    lectern_training training;
    lectern_descent *descent; /* one for each layer; the rates may be set between calls */
    void *velocity;           /* laid out as the network's parameters; NULL without momentum */
    uint64_t updates;
    /* The examples of `length` updates from `first` on, if `ready`. */
    struct {
        bool ready;
        uint64_t first, teacher_revision;
        size_t length;
        uint32_t *order;
        lectern_dataset *drawn, *converted;
    } window;
} lectern_trainer;

/* Every rate starts at zero. The trainer borrows the network and the source of examples, and fails
 * if their shapes differ. */
lectern_trainer *lectern_trainer_new(lectern_host *host, const lectern_training *training);

/* A rate of zero freezes the layer, and brings it to rest. */
void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate);

/* Takes all further examples from another stream. */
void lectern_trainer_set_key(lectern_trainer *trainer, lectern_key key);

/* Trains until `updates` reaches `until`. Returns false if the network diverges first. */
bool lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer, uint64_t until);

/* Passes over the dataset so far. A stream never completes one. */
double lectern_trainer_epoch(const lectern_trainer *trainer);

#endif
