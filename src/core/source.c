#include "core/source.h"

#include "core/rng.h"

#include <string.h>

/* Enough updates to make the cost of one call to the kernel vanish. */
enum { WINDOW = 512 };

/* A stream takes a new key for each window. So these numbers decide which examples a seed gives,
 * and must never change. */
enum { STREAM_WINDOW = 512, WIDE_STREAM_WINDOW = 64, MAX_NARROW_INPUTS = 64 };

/* Makes a window that goes through its examples in turn. */
static void open_window(lectern_host *host, lectern_source *source, size_t length) {
    source->window.length = length;
    source->window.order = lectern_allocate(host, length, sizeof(uint32_t));
    for (size_t i = 0; i < length; i++)
        source->window.order[i] = (uint32_t)(i % source->window.examples.inputs.rows);
}

static void prepare_draws(lectern_host *host, lectern_source *source, const lectern_network *net) {
    lectern_network_check_data(host, net, source->data, "the data");
    source->window.examples = *source->data;
    open_window(host, source, WINDOW);
}

static void prepare_epochs(lectern_host *host, lectern_source *source, const lectern_network *net) {
    lectern_network_check_data(host, net, source->data, "the data");
    source->window.examples = *source->data;
    open_window(host, source, lectern_round_up(WINDOW, source->data->inputs.rows));
}

static void start_at_window(lectern_rng *rng, const lectern_source *source) {
    lectern_rng_start(rng, source->data->inputs.kernel, source->key);
    rng->position = source->window.first;
}

static void fill_shuffled(lectern_host *host, lectern_source *source) {
    const uint32_t rows = (uint32_t)source->data->inputs.rows;
    lectern_rng rng;
    start_at_window(&rng, source);
    lectern_rng_shuffle(host, &rng, rows, source->window.length / rows, source->window.order);
}

static void fill_with_replacement(lectern_host *, lectern_source *source) {
    const uint32_t rows = (uint32_t)source->data->inputs.rows;
    lectern_rng rng;
    start_at_window(&rng, source);
    lectern_rng_indices(&rng, (lectern_bounds){rows, rows, false}, source->window.length,
                        source->window.order);
}

static void keep_order(lectern_host *, lectern_source *) {}

static void prepare_stream(lectern_host *host, lectern_source *source, const lectern_network *net) {
    const lectern_network *teacher = source->teacher->network;
    if (teacher == net || source->teacher->inputs.map == net)
        lectern_fail(host, "the network is the teacher's own; train another, or a clone");
    lectern_network_check_shape(host, net, source->teacher->inputs.count, teacher->output_count,
                                "the teacher");
    const size_t length = net->input_count > MAX_NARROW_INPUTS ? WIDE_STREAM_WINDOW : STREAM_WINDOW;
    source->window.drawn = lectern_teacher_dataset(host, source->teacher, teacher->kernel, length);
    source->window.examples = source->window.drawn;
    if (net->kernel != teacher->kernel)
        source->window.examples =
            lectern_teacher_dataset(host, source->teacher, net->kernel, length);
    open_window(host, source, length);
}

static void fill_stream(lectern_host *host, lectern_source *source) {
    const lectern_dataset *drawn = &source->window.drawn, *examples = &source->window.examples;
    lectern_teacher_fill(host, source->teacher,
                         lectern_key_numbered(source->key, source->window.first), drawn);
    if (examples->inputs.kernel != drawn->inputs.kernel)
        lectern_dataset_copy(host, examples, drawn);
}

const lectern_source_kind LECTERN_ORDERS[] = {
    [LECTERN_SHUFFLED] = {"shuffle", prepare_epochs, fill_shuffled},
    [LECTERN_WITH_REPLACEMENT] = {"random", prepare_draws, fill_with_replacement},
    [LECTERN_FIXED] = {"fixed", prepare_epochs, keep_order},
    {},
};

const lectern_source_kind LECTERN_STREAM = {"stream", prepare_stream, fill_stream};

/* Makes the window cover an example. */
static void move_window(lectern_host *host, lectern_source *source, uint64_t example) {
    const uint64_t revision = source->teacher ? lectern_teacher_revision(source->teacher) : 0;
    if (source->window.ready && example - source->window.first < source->window.length &&
        source->window.teacher_revision == revision &&
        memcmp(&source->window.key, &source->key, sizeof source->key) == 0)
        return;
    source->window.ready = false;
    source->window.first = example - example % source->window.length;
    source->window.key = source->key;
    source->window.teacher_revision = revision;
    source->kind->fill(host, source);
    source->window.ready = true;
}

lectern_examples lectern_source_examples(lectern_host *host, lectern_source *source, uint64_t first,
                                         uint64_t max_count) {
    move_window(host, source, first);
    const size_t offset = first - source->window.first;
    return (lectern_examples){source->window.examples.inputs.values,
                              source->window.examples.targets.values, source->window.order + offset,
                              .count = lectern_min(source->window.length - offset, max_count)};
}

lectern_source_room lectern_source_room_new(lectern_host *host, const lectern_source *source,
                                            size_t count) {
    lectern_source_room room = {.order = lectern_allocate(host, count, sizeof *room.order)};
    if (source->teacher)
        room.examples = lectern_teacher_dataset(host, source->teacher,
                                                source->window.examples.inputs.kernel, count);
    return room;
}

static void copy_rows(const lectern_array *to, size_t first, const lectern_array *from,
                      const lectern_examples *part) {
    memcpy(lectern_array_row(to, first), lectern_array_row(from, part->order[0]),
           part->count * from->columns * from->kernel->real_bytes);
}

lectern_examples lectern_source_gather(lectern_host *host, lectern_source *source, uint64_t first,
                                       size_t count, const lectern_source_room *room) {
    const lectern_dataset *window = &source->window.examples;
    for (size_t done = 0; done < count;) {
        const lectern_examples part =
            lectern_source_examples(host, source, first + done, count - done);
        if (part.count == count) return part;
        if (source->teacher) { /* the next window will take the place of these */
            copy_rows(&room->examples.inputs, done, &window->inputs, &part);
            copy_rows(&room->examples.targets, done, &window->targets, &part);
        }
        for (size_t i = 0; i < part.count; i++, done++)
            room->order[done] = source->teacher ? (uint32_t)done : part.order[i];
    }
    const lectern_dataset *rows = source->teacher ? &room->examples : window;
    return (lectern_examples){rows->inputs.values, rows->targets.values, room->order,
                              .count = count};
}
