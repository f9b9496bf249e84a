// The table of exporters.
#include "export/export.h"

#include "view/selection.h"

extern const struct exporter html_exporter, json_exporter, terse_exporter, csv_exporter,
    massif_exporter, dhat_exporter, pprof_exporter, perfetto_exporter, sarif_exporter,
    callgrind_exporter, pgo_exporter, placement_exporter, memprof_raw_exporter;

const struct exporter *const exporters[] = {
    &html_exporter,        &json_exporter,
    &terse_exporter,       &csv_exporter,
    &massif_exporter,      &dhat_exporter,
    &pprof_exporter,       &perfetto_exporter,
    &sarif_exporter,       &callgrind_exporter,
    &pgo_exporter,         &placement_exporter,
    &memprof_raw_exporter, NULL,
};

enum prof_space export_space(enum prof_space default_space) {
  return selected_space() < PROF_SPACES ? selected_space() : default_space;
}
