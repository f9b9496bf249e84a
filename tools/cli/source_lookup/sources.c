// Asks gpu-memprof-source about the frames of contexts, and puts its answers together.
#include "source_lookup/sources.h"

#include "source_lookup/compile_database.h"
#include "source_lookup/parse_command.h"
#include "support/message.h"
#include "support/programs.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  ASKED_FRAMES = 4, // The user's innermost frames of each stack: enough to see through wrappers.
  MAX_ADVISED_CONTEXTS = 1000,
  MAX_ADVISED_UNITS = 64,
  NAMED_PER_SPACE = 100,
  MAX_NAMED_UNITS = 4,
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

struct lookup {
  const struct profile *profile;
  size_t max_units;
  const char *database; // The compile_commands.json that -p names, or NULL.
  struct units *units;
  GArray *batches;
  GHashTable *answers; // By frame: a JSON object, or NULL.
  GPtrArray *problems; // A sentence for each file that could not be read or parsed.
};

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

static const char *text_in(json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static const char *text_or_empty(json_t *object, const char *key) {
  const char *text = text_in(object, key);
  return text ? text : "";
}

static uint64_t count_in(json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

static char *type_text(const struct context *context, json_t *named, json_t *typed) {
  const struct prof_range *size = &context->totals.mib.size;
  uint64_t element_bytes = count_in(typed, "element_bytes");
  const char *element = text_in(typed, "element");
  if (!element || !element_bytes)
    return g_strdup(text_in(named, "type"));
  if (size->min != size->max || size->max % element_bytes)
    return g_strconcat(element, "[]", NULL);
  if (size->max == element_bytes)
    return g_strdup(element);
  // An element that is an array has its own bounds, which come last.
  int base = strcspn(element, "[");
  return g_strdup_printf("%.*s[%" PRIu64 "]%s", base, element, size->max / element_bytes,
                         element + base);
}

// Names a context's variable. It goes outwards for as long as a function only passes the memory on,
// or keeps it in a member of an object that the caller names. Returns the frame that names the
// variable, or NULL.
static const struct frame *name_context(struct lookup *lookup, struct context *context) {
  const struct frame *variable_frame = NULL;
  json_t *named = NULL, *typed = NULL;
  g_autoptr(GString) name = g_string_new(NULL);
  bool is_member = false;
  for (size_t i = 1; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    if (frame->in_library)
      continue;
    json_t *answer = g_hash_table_lookup(lookup->answers, frame);
    const char *role = text_or_empty(answer, "role"), *own_name = text_in(answer, "name");
    bool names_owner = own_name && (g_str_equal(role, "object") || g_str_equal(role, "member"));
    if (is_member && !names_owner)
      break;
    if (text_in(answer, "element") && !is_member)
      typed = answer;
    if (own_name && is_member) {
      g_string_prepend_c(name, '.');
      g_string_prepend(name, own_name);
      variable_frame = frame;
    } else if (own_name) {
      g_string_assign(name, own_name);
      named = answer;
      variable_frame = frame;
    }
    is_member = g_str_equal(role, "member");
    if (!is_member && !g_str_equal(role, "result"))
      break;
  }
  if (!variable_frame)
    return NULL;
  g_autofree char *type = type_text(context, named, typed);
  if (type)
    g_string_append_printf(name, " (%s)", type);
  context->variable = intern(name->str);
  size_t index = 0;
  while (context->stack.frames[index] != variable_frame)
    index++;
  context->summary.variable_frame = index;
  return variable_frame;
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

// Parses at most `max_units` translation units for the frames of `contexts`.
static struct lookup look_up(const struct profile *profile, const GPtrArray *contexts,
                             size_t max_units) {
  struct lookup lookup = {.profile = profile,
                          .max_units = max_units,
                          .database = build_folder ? compile_database_at(build_folder) : NULL,
                          .units = units_new(),
                          .batches = NEW_ARRAY(struct batch),
                          .answers = g_hash_table_new_full(NULL, NULL, NULL, drop_answer),
                          .problems = g_ptr_array_new_with_free_func(g_free)};
  EACH_POINTER (struct context, context, contexts)
    if (may_read_sources() && !context->in_driver)
      add_questions(&lookup, context);
  EACH (struct batch, batch, lookup.batches)
    ask(&lookup, batch);
  progress_end();
  return lookup;
}

static void lookup_clear(struct lookup *lookup) {
  EACH (struct batch, batch, lookup->batches) {
    g_ptr_array_unref(batch->frames);
    json_decref(batch->questions);
  }
  g_array_unref(lookup->batches);
  units_free(lookup->units);
  g_hash_table_unref(lookup->answers);
  g_ptr_array_unref(lookup->problems);
}

// The GPU's spaces come first, since their buffers are few and large.
static int by_importance(const void *left, const void *right) {
  const struct context *a = *(void *const *)left, *b = *(void *const *)right;
  return a->space != b->space ? COMPARE(b->space, a->space)
                              : COMPARE(b->totals.peak_bytes, a->totals.peak_bytes);
}

void name_variables(const struct profile *profile) {
  g_autoptr(GPtrArray) all = g_ptr_array_copy(profile->contexts, NULL, NULL);
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  g_ptr_array_sort(all, by_importance);
  size_t counts[PROF_SPACES] = {0};
  EACH_POINTER (struct context, context, all) {
    if (context->in_driver || counts[context->space] == NAMED_PER_SPACE)
      continue;
    counts[context->space]++;
    g_ptr_array_add(chosen, context);
  }
  struct lookup lookup =
      look_up(profile, chosen, build_folder ? MAX_ADVISED_UNITS : MAX_NAMED_UNITS);
  EACH_POINTER (struct context, context, chosen)
    name_context(&lookup, context);
  lookup_clear(&lookup);
}

static struct fix fix_for(GHashTable *answers, const struct finding *finding) {
  const struct frame *frame = context_site(finding->context);
  json_t *fixes = json_object_get(g_hash_table_lookup(answers, frame), "fixes");
  json_t *found = json_object_get(fixes, finding->kind->name);
  json_t *edits = json_object_get(found, "edits");
  struct fix fix = {frame->file, intern(text_or_empty(found, "message")), count_in(found, "line"),
                    .column = count_in(found, "column")};
  for (; fix.edit_count < MIN(json_array_size(edits), G_N_ELEMENTS(fix.edits)); fix.edit_count++) {
    json_t *edit = json_array_get(edits, fix.edit_count);
    fix.edits[fix.edit_count] = (struct edit){count_in(edit, "offset"), count_in(edit, "length"),
                                              intern(text_or_empty(edit, "text"))};
  }
  return fix;
}

struct advice read_advice(const struct profile *profile) {
  g_autoptr(GArray) unnamed = find_findings(profile);
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH (struct finding, finding, unnamed) {
    if (contexts->len < MAX_ADVISED_CONTEXTS)
      g_ptr_array_add(contexts, (void *)finding->context);
    if (contexts->len < MAX_ADVISED_CONTEXTS && finding->other)
      g_ptr_array_add(contexts, (void *)finding->other);
  }
  struct advice advice = {.frames = g_hash_table_new(NULL, NULL)};
  struct lookup lookup = look_up(profile, contexts, MAX_ADVISED_UNITS);
  EACH_POINTER (const char, problem, lookup.problems)
    warn("%s", problem);
  EACH_POINTER (struct context, context, contexts)
    if (!context->in_driver)
      g_hash_table_insert(advice.frames, context, (void *)name_context(&lookup, context));
  // Find them again, because a finding's evidence may name another context's variable.
  advice.findings = find_findings(profile);
  advice.fixes = g_new0(struct fix, advice.findings->len);
  for (size_t i = 0; i < advice.findings->len; i++)
    advice.fixes[i] = fix_for(lookup.answers, &g_array_index(advice.findings, struct finding, i));
  lookup_clear(&lookup);
  return advice;
}

void advice_clear(struct advice *advice) {
  g_array_unref(advice->findings);
  g_free(advice->fixes);
  g_hash_table_unref(advice->frames);
}

const struct frame *advice_frame(const struct advice *advice, const struct context *context) {
  const struct frame *frame = g_hash_table_lookup(advice->frames, context);
  return frame ? frame : context_site(context);
}
