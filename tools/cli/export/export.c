// The table of exporters, and the option that several of them share.
#include "export/export.h"

#include "support/message.h"

extern const struct exporter html_exporter, json_exporter, terse_exporter, csv_exporter,
    massif_exporter, dhat_exporter, pprof_exporter, perfetto_exporter, sarif_exporter, pgo_exporter;

const struct exporter *const exporters[] = {
    &html_exporter, &json_exporter,  &terse_exporter,    &csv_exporter,   &massif_exporter,
    &dhat_exporter, &pprof_exporter, &perfetto_exporter, &sarif_exporter, &pgo_exporter,
    NULL,
};

static char *space;

const GOptionEntry export_space_options[] = {
    {"space", 0, 0, G_OPTION_ARG_FILENAME, &space,
     "For massif and dhat, which show one space: this one, not the largest. For pprof: only this "
     "one.",
     "SPACE"},
    {0},
};

enum prof_space export_space(enum prof_space default_space) {
  return space ? choose("--space", space, space_names, PROF_SPACES) : default_space;
}
