// The table of exporters.
#include "export/export.h"

extern const struct exporter json_exporter, terse_exporter;

const struct exporter *const exporters[] = {
    &json_exporter,
    &terse_exporter,
    NULL,
};
