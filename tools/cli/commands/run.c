// `gpu-memprof run`: profiles a program, rebuilt or not, and sums the run up.
#include "commands/command.h"
#include "commands/input.h"
#include "commands/run_output.h"
#include "support/child.h"
#include "support/programs.h"
#include "view/overview.h"

#include "format/rank.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "gpu-memprof: "
#define RUNTIME "libgpu-memprof.so"
#define OPTIONS_VARIABLE "GPU_MEMPROF_OPTIONS"

static char *output;
static gboolean quiet;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Write the profile to FILE, not to gpu-memprof.<pid>.prof. Under mpirun or srun the rank and "
     "host are put before FILE's extension.",
     "FILE"},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print no summary.", NULL},
    {0},
};

// Every rank gets the same arguments, so each must make the name its own.
static char *profile_name(pid_t pid) {
  uint64_t rank_plus_one = prof_rank_plus_one(getenv);
  g_autofree char *rank =
      rank_plus_one ? g_strdup_printf(".rank%" PRIu64 ".%s", rank_plus_one - 1, g_get_host_name())
                    : g_strdup("");
  if (!output)
    return g_strdup_printf("gpu-memprof%s.%d.prof", rank, pid);
  const char *name = basename(output), *dot = strrchr(name, '.');
  const char *extension = dot && dot != name ? dot : name + strlen(name);
  return g_strdup_printf("%.*s%s%s", (int)(extension - output), output, rank, extension);
}

static char quote_for(const char *path) {
  if (strchr(path, '"') && strchr(path, '\''))
    fail("%s: has both kinds of quote in its path; choose another place with -o FILE", path);
  return strchr(path, '"') ? '\'' : '"';
}

static void prepend_to(const char *variable, const char *value) {
  const char *old = getenv(variable);
  g_autofree char *joined = g_strjoin(":", value, old && *old ? old : NULL, NULL);
  setenv(variable, joined, true);
}

// The loader splits LD_PRELOAD at spaces too, but LD_LIBRARY_PATH only at colons.
static void preload(const char *runtime) {
  g_autofree char *folder = g_path_get_dirname(runtime);
  if (strchr(runtime, ' '))
    prepend_to("LD_LIBRARY_PATH", folder);
  prepend_to("LD_PRELOAD", strchr(runtime, ' ') ? RUNTIME : runtime);
}

static void set_up_child(void *runtime) {
  g_autofree char *name = profile_name(getpid());
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  char quote = quote_for(path);
  const char *old = getenv(OPTIONS_VARIABLE);
  g_autofree char *text = g_strdup_printf("%s%soutput=%c%s%c:output_pid=%d", old ? old : "",
                                          old && *old ? ":" : "", quote, path, quote, getpid());
  setenv(OPTIONS_VARIABLE, text, true);
  preload(runtime);
}

static void summarise(char *name, const char *program, size_t older_children) {
  if (access(name, F_OK) != 0) {
    explain_missing_profile(name, program);
    return;
  }
  if (quiet)
    return;
  g_autoptr(GError) error = NULL;
  struct profile *profile = load_for_summary(name, &error);
  if (!profile) {
    warn("%s", error->message);
    return;
  }
  print_to(stderr);
  print_run_summary(profile, PREFIX);
  profile_free(profile);
  bool is_plain = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+") == strlen(name);
  g_autofree char *word = is_plain ? g_strdup(name) : g_shell_quote(name);
  size_t all_children = count_child_profiles(name);
  size_t children = all_children > older_children ? all_children - older_children : 0;
  if (children)
    print(PLAIN, PREFIX "%s.* has %s, from child processes or from before an exec\n", word,
          counted(children, "more profile").text);
  if (children && older_children)
    warn("%s.* also matches %s from before this run; remove them first", word,
         counted(older_children, "profile").text);
  print(PLAIN, PREFIX "next: gpu-memprof report %s%s\n", word, children ? "*" : "");
}

static int run_program(char **words) {
  if (!*words)
    fail("no program was named; try `gpu-memprof run -- PROGRAM ARGS`");
  g_autofree char *runtime = find_installed(RUNTIME);
  if (strchr(runtime, ':'))
    fail("%s: the loader cannot preload a path with a colon; move gpu-memprof", runtime);
  g_autofree char *planned = profile_name(0);
  g_autofree char *planned_path = g_canonicalize_filename(planned, NULL);
  quote_for(planned_path); // Fails here if it would fail in the child.
  check_output(planned);
  // A mistyped program must not cost the user the older profile.
  g_autofree char *program = g_find_program_in_path(words[0]);
  if (program)
    remove_old_profile(planned);
  size_t older_children = count_child_profiles(planned);
  pid_t pid;
  int status = child_run(words, set_up_child, runtime, &pid);
  g_autofree char *name = profile_name(pid);
  summarise(name, words[0], older_children);
  return child_pass_on(status);
}

const struct command run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGS]",
    .summary = "Profile a program, even one that was not rebuilt",
    .details =
        "Runs PROGRAM under the profiler, prints a summary on standard error, and ends as "
        "PROGRAM did. A program that was not built with -fgpu-memprof gives allocations, the "
        "timeline and leaks, but no access counts. Child processes write FILE.<pid>.",
    .options = options,
    .examples = {{"-o app.prof -- ./app input.dat", "Profile one run"},
                 {"-q -o job.prof -- ./job.sh", "A script and all that it starts"}},
    .runs_a_program = true,
    .run = run_program,
};
