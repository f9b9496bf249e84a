// `gpu-memprof merge`: one symbolised profile from many.
#include "commands/command.h"
#include "commands/input.h"
#include "profile_io/merged.h"
#include "source_lookup/sources.h"
#include "support/output.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE; - is standard output.",
     "FILE"},
    {0},
};

static int run_merge(char **paths) {
  if (!output)
    fail("merge needs a file to write; pass -o FILE");
  protect_inputs(output, paths);
  struct profile *profile = load_selection(paths);
  name_variables(profile);
  FILE *out = output_open(output);
  write_merged(profile, out);
  output_close(out);
  profile_free(profile);
  return 0;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "-o FILE PROFILE...",
    .summary = "Make one profile, which needs no binaries, from many",
    .details = "Sums profiles into one that carries its own function names and lines, so it can be "
               "read on another machine or after a rebuild. Each process's totals, and which one "
               "is the outlier at each call stack, are kept.",
    .options = options,
    .examples = {{"-o job.prof app.rank*.prof", "One file for an MPI job"},
                 {"-o before.prof app.prof", "Keep a baseline for diff before you rebuild"}},
    .run = run_merge,
};
