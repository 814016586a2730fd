/* The core says what went wrong, and these say what to type instead. */
#include "bind/check.h"

#define USE_PATIENCE "a validation rule such as lectern.stop.patience"

const char *bind_remedy(lectern_cause cause) {
    switch (cause) {
    case LECTERN_NO_CAUSE: break;
    case LECTERN_NO_FORMULA: return "measure it with net:error";
    case LECTERN_HAS_BIASES: return "make it with bias = false";
    case LECTERN_LACKS_BIASES: return "it was made with bias = false";
    case LECTERN_RAGGED_ROW:
        return "mend the line, or say how the table is laid out with delimiter, skip or header";
    case LECTERN_UNSCALED_TARGETS: return "use lectern.scaler(data):apply(data)";
    case LECTERN_NO_CORRELATION: return "stop by " USE_PATIENCE;
    case LECTERN_WRONG_LAYERS: return "use layers = {n, h, 1}, or " USE_PATIENCE;
    case LECTERN_MEAN_NOT_POSITIVE:
        return "ρ needs a positive mean output, and is NaN where M is not positive; give the "
               "network output = \"logistic\", or train it a little first";
    case LECTERN_NOT_FINITE:
        return "ρ is undefined, as the network has diverged; use a smaller rate";
    }
    return NULL;
}
