/* FANN's online backprop on a tanh network: `fann INPUTS HIDDEN OUTPUTS` prints nanoseconds for an
 * update. */
#include "timing.h"

#include <floatfann.h>

enum { EXAMPLES = 512 };

static struct fann *net;
static struct fann_train_data *data;

static void train(long updates) {
    for (long t = 0; t < updates; t++)
        fann_train(net, data->input[t % EXAMPLES], data->output[t % EXAMPLES]);
}

static void draw_example(unsigned, unsigned inputs, unsigned outputs, fann_type *x, fann_type *y) {
    for (unsigned i = 0; i < inputs; i++) x[i] = (fann_type)(2 * drand48() - 1);
    for (unsigned i = 0; i < outputs; i++) y[i] = (fann_type)(2 * drand48() - 1);
}

int main(int argc, char **argv) {
    if (argc != 4) return EXIT_FAILURE;
    const unsigned inputs = (unsigned)size_from(argv[1]), outputs = (unsigned)size_from(argv[3]);
    net = checked(fann_create_standard(3, inputs, size_from(argv[2]), outputs));
    data = checked(fann_create_train_from_callback(EXAMPLES, inputs, outputs, draw_example));
    fann_set_activation_function_hidden(net, FANN_SIGMOID_SYMMETRIC);
    fann_set_activation_function_output(net, FANN_SIGMOID_SYMMETRIC);
    fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
    fann_set_learning_rate(net, 0.02F);
    fann_randomize_weights(net, -0.01F, 0.01F);
    return report(train);
}
