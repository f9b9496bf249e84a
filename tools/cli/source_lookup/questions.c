// Runs gpu-memprof-source on each translation unit that has frames to ask about.
#include "source_lookup/questions.h"

#include "source_lookup/compile_database.h"
#include "source_lookup/parse_command.h"
#include "support/message.h"
#include "support/programs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  ASKED_FRAMES = 6, // The user's innermost frames of each stack: enough to see through wrappers.
  FEW_UNITS = 4,
  NS_PER_SECOND = 1000000000,
};

static char *build_folder;
static gboolean no_sources;

const GOptionEntry source_options[] = {
    {"build-dir", 'p', 0, G_OPTION_ARG_FILENAME, &build_folder,
     "Parse the sources as DIR/compile_commands.json says, not with the flags that the build "
     "recorded.",
     "DIR"},
    {"no-sources", 0, 0, G_OPTION_ARG_NONE, &no_sources,
     "Do not read the sources, for variables' names or for a page's excerpts.", NULL},
    {0},
};

// The frames to ask about in one unit.
struct batch {
  const struct unit *unit;
  GPtrArray *frames;
  json_t *questions;
};

size_t few_units(void) {
  return build_folder ? MANY_UNITS : FEW_UNITS;
}

bool may_read_sources(void) {
  return !no_sources;
}

bool is_unchanged_since_run(const struct profile *profile, const char *file) {
  struct stat status;
  uint64_t started = profile_process(profile, 0)->figures.start_unix_ns / NS_PER_SECOND;
  return stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
         (uint64_t)status.st_mtim.tv_sec <= started;
}

static void drop_answer(void *answer) {
  json_decref(answer);
}

static struct batch *batch_for(struct lookup *lookup, const struct unit *unit) {
  EACH (struct batch, batch, lookup->batches)
    if (batch->unit == unit)
      return batch;
  if (!unit || lookup->batches->len == lookup->max_units)
    return NULL;
  struct batch batch = {unit, g_ptr_array_new(), json_array()};
  g_array_append_val(lookup->batches, batch);
  return LAST(struct batch, lookup->batches);
}

static void add_question(struct lookup *lookup, const struct frame *frame,
                         const struct frame *callee) {
  if (!frame->line || g_hash_table_contains(lookup->answers, frame))
    return;
  g_hash_table_insert(lookup->answers, (void *)frame, NULL);
  if (!is_unchanged_since_run(lookup->profile, frame->file)) {
    if (g_file_test(frame->file, G_FILE_TEST_EXISTS))
      g_ptr_array_add(lookup->problems,
                      g_strdup_printf("%s was changed after the run, so its lines are not shown; "
                                      "run the program again",
                                      frame->file));
    return;
  }
  struct batch *batch = batch_for(lookup, unit_of(lookup->units, frame));
  if (!batch)
    return;
  const char *name = callee->function->brief, *scope = g_strrstr(name, "::");
  g_ptr_array_add(batch->frames, (void *)frame);
  json_array_append_new(batch->questions,
                        json_pack("{ss si si ss ss}", "file", frame->file, "line", frame->line,
                                  "column", frame->column, "function", frame->function->linkage,
                                  "callee", scope ? scope + 2 : name));
}

static json_t *run_tool(struct lookup *lookup, const struct batch *batch, GError **error) {
  const char *directory;
  g_auto(GStrv) parse = unit_parse_command(batch->unit, lookup->database, &directory, error);
  if (!parse)
    return NULL;
  g_autofree char *questions = NULL, *printed = NULL, *diagnostics = NULL;
  int file = g_file_open_tmp("gpu-memprof-XXXXXX.json", &questions, error);
  if (file < 0)
    return NULL;
  json_dumpfd(batch->questions, file, JSON_COMPACT);
  close(file);

  g_autofree char *tool = installed_path("gpu-memprof-source");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, tool, questions, NULL);
  g_strv_builder_addv(builder, (const char **)parse);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  bool has_run = g_spawn_sync(directory, words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed,
                              &diagnostics, NULL, error);
  unlink(questions);
  if (!has_run)
    return NULL;
  json_t *answers = json_loads(printed, 0, NULL);
  const char *first_error = strstr(diagnostics, "error: ");
  if (first_error)
    set_error(error, "%.*s", (int)strcspn(first_error, "\n"), first_error);
  else if (!answers)
    set_error(error, "the parser gave no answer");
  return answers;
}

static void ask(struct lookup *lookup, const struct batch *batch) {
  progress("parsing %s", batch->unit->file);
  g_autoptr(GError) error = NULL;
  json_auto_t *answers = run_tool(lookup, batch, &error);
  if (error)
    g_ptr_array_add(lookup->problems,
                    g_strdup_printf("%s: %s; for all its names and fix-its, pass -p the folder of "
                                    "compile_commands.json",
                                    batch->unit->file, error->message));
  for (size_t i = 0; i < batch->frames->len; i++)
    g_hash_table_insert(lookup->answers, batch->frames->pdata[i],
                        json_incref(json_array_get(answers, i)));
}

static void add_questions(struct lookup *lookup, const struct context *context) {
  const struct frame **frames = context->stack.frames;
  for (size_t i = 1, asked = 0; i < context->stack.depth && asked < ASKED_FRAMES; i++) {
    if (frames[i]->in_library)
      continue;
    add_question(lookup, frames[i], frames[i - 1]);
    asked++;
  }
}

struct lookup look_up(const struct profile *profile, const GPtrArray *contexts, size_t max_units) {
  struct lookup lookup = {.profile = profile,
                          .max_units = max_units,
                          .database = build_folder ? compile_database_at(build_folder) : NULL,
                          .units = units_new(),
                          .batches = NEW_ARRAY(struct batch),
                          .answers = g_hash_table_new_full(NULL, NULL, NULL, drop_answer),
                          .problems = g_ptr_array_new_with_free_func(g_free)};
  EACH_POINTER (struct context, context, contexts)
    if (may_read_sources() && !context->in_driver && !prof_is_declared(context->space))
      add_questions(&lookup, context);
  EACH (struct batch, batch, lookup.batches)
    ask(&lookup, batch);
  progress_end();
  return lookup;
}

void lookup_clear(struct lookup *lookup) {
  EACH (struct batch, batch, lookup->batches) {
    g_ptr_array_unref(batch->frames);
    json_decref(batch->questions);
  }
  g_array_unref(lookup->batches);
  units_free(lookup->units);
  g_hash_table_unref(lookup->answers);
  g_ptr_array_unref(lookup->problems);
}
