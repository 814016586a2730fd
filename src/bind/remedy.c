/* The core says what went wrong, and these say what to type instead. */
#include "bind/check.h"

#define USE_PATIENCE "a validation rule such as lectern.stop.patience"

const char *bind_remedy(lectern_cause cause) {
    switch (cause) {
    case LECTERN_NO_CAUSE: break;
    case LECTERN_NO_FORMULA:
        return "measure it with net:error, and watch lectern.theory.overlaps for the overlaps";
    case LECTERN_HAS_BIASES: return "make it with bias = false";
    case LECTERN_LACKS_BIASES: return "it was made with bias = false";
    case LECTERN_LARGE_HESSIAN: return "net:sharpness finds its greatest eigenvalue";
    case LECTERN_RAGGED_ROW:
        return "mend the line, or say how the table is laid out with delimiter, skip or header";
    case LECTERN_SIGN_OUTPUT:
        return "give the student output = \"linear\" or \"tanh\", and train it with loss = "
               "\"hinge\" or the squared error";
    case LECTERN_NO_PROBABILITY_OUTPUT:
        return "use output = \"softmax\" for one class out of several, or \"logistic\" for answers "
               "of yes or no";
    case LECTERN_NO_BIPOLAR_OUTPUT: return "use output = \"linear\"";
    case LECTERN_NOT_ONE_HOT:
        return "for classes, use a softmax output and a target for each, which one_hot makes, as "
               "in "
               "lectern.read(path, {target = \"class\", one_hot = \"class\"})";
    case LECTERN_NOT_PROBABILITIES:
        return "use loss = \"hinge\" for labels of -1 and 1, or \"squared\" for any numbers";
    case LECTERN_NOT_SIGNS: return "use loss = \"squared\" or \"absolute\" for any numbers";
    case LECTERN_ZEROS_AND_ONES:
        return "use loss = \"cross_entropy\" with logistic or softmax outputs, or take 2 * "
               "data:targets() - 1 for the targets";
    case LECTERN_NOISY_TEACHER: return "give it flip in place of noise_sd";
    case LECTERN_NO_CLASSES:
        return "use output = \"sign\", \"logistic\" or \"softmax\", or noise_sd in place of flip";
    case LECTERN_UNSCALED_TARGETS: return "use lectern.scaler(data):apply(data)";
    case LECTERN_NO_CORRELATION: return "stop by " USE_PATIENCE;
    case LECTERN_WRONG_LAYERS: return "use layers = {n, h, 1}, or " USE_PATIENCE;
    case LECTERN_MEAN_NOT_POSITIVE:
        return "ρ needs a positive mean output, and is NaN where M is not positive; give the "
               "network output = \"logistic\", or train it a little first";
    case LECTERN_NOT_FINITE:
        return "ρ is undefined, as the network has diverged; use a smaller rate";
    }
    return nullptr;
}
