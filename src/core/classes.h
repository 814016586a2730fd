/* Tells from targets how they stand for classes. */
#ifndef LECTERN_CORE_CLASSES_H
#define LECTERN_CORE_CLASSES_H

#include "core/array.h"

/* Targets are classes if they are all -1 or 1, or all from 0 to 1. With several columns the classes
 * are exclusive if every row has just one yes, or sums to 1; otherwise the columns are labels.
 *
 * A few rows may not show all that. The targets of the `training` set then settle it, or else the
 * `output` layer; either may be nullptr. Fails if the targets are no classes, or remain in doubt.
 */
lectern_classes lectern_classes_of(lectern_host *host, const lectern_array *targets,
                                   const lectern_array *training, const lectern_layer *output);

#endif
