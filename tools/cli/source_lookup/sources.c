// Asks gpu-memprof-source about the frames of contexts, and puts its answers together.
#include "source_lookup/sources.h"

#include "source_lookup/units.h"
#include "support/message.h"
#include "support/programs.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  ASKED_FRAMES = 4, // Of the user's, in each stack: enough to see through wrappers.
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

struct inquiry {
  const struct profile *profile;
  bool is_quiet;
  size_t max_units;
  struct units *units;
  GArray *batches;
  GHashTable *answers; // By frame: a JSON object, or NULL.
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

static struct batch *batch_for(struct inquiry *inquiry, const struct unit *unit) {
  EACH (struct batch, batch, inquiry->batches)
    if (batch->unit == unit)
      return batch;
  if (!unit || inquiry->batches->len == inquiry->max_units)
    return NULL;
  struct batch batch = {unit, g_ptr_array_new(), json_array()};
  g_array_append_val(inquiry->batches, batch);
  return LAST(struct batch, inquiry->batches);
}

static void add_question(struct inquiry *inquiry, const struct frame *frame,
                         const struct frame *callee) {
  if (!frame->line || g_hash_table_contains(inquiry->answers, frame))
    return;
  g_hash_table_insert(inquiry->answers, (void *)frame, NULL);
  if (!is_unchanged_since_run(inquiry->profile, frame->file)) {
    if (!inquiry->is_quiet && g_file_test(frame->file, G_FILE_TEST_EXISTS))
      warn("%s was changed after the run, so its lines are not shown; run the program again",
           frame->file);
    return;
  }
  struct batch *batch = batch_for(inquiry, unit_of(inquiry->units, frame));
  if (!batch)
    return;
  const char *name = callee->function->brief, *scope = g_strrstr(name, "::");
  g_ptr_array_add(batch->frames, (void *)frame);
  json_array_append_new(batch->questions,
                        json_pack("{ss si si ss ss}", "file", frame->file, "line", frame->line,
                                  "column", frame->column, "function", frame->function->linkage,
                                  "callee", scope ? scope + 2 : name));
}

static json_t *run_tool(struct inquiry *inquiry, const struct batch *batch, GError **error) {
  const char *directory;
  g_auto(GStrv) parse = unit_parse_command(inquiry->units, batch->unit, &directory, error);
  g_autofree char *questions = NULL, *printed = NULL, *complaints = NULL;
  int file = parse ? g_file_open_tmp("gpu-memprof-XXXXXX.json", &questions, error) : -1;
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
                              &complaints, NULL, error);
  unlink(questions);
  if (!has_run)
    return NULL;
  json_t *answers = json_loads(printed, 0, NULL);
  const char *complaint = strstr(complaints, "error: ");
  if (complaint || !answers)
    set_error(error, "%.*s", complaint ? (int)strcspn(complaint, "\n") : -1,
              complaint ? complaint : "the parser gave no answer");
  return answers;
}

static void ask(struct inquiry *inquiry, const struct batch *batch) {
  progress("parsing %s", batch->unit->file);
  g_autoptr(GError) error = NULL;
  json_auto_t *answers = run_tool(inquiry, batch, &error);
  if (error && !inquiry->is_quiet)
    warn("%s: %s; for all its names and fix-its, pass -p the folder of compile_commands.json",
         batch->unit->file, error->message);
  for (size_t i = 0; i < batch->frames->len; i++)
    g_hash_table_insert(inquiry->answers, batch->frames->pdata[i],
                        json_incref(json_array_get(answers, i)));
}

static const char *text_in(json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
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

// Goes outwards for as long as a function only passes the memory on. Returns the frame that names
// the variable, or NULL.
static const struct frame *name_context(struct inquiry *inquiry, struct context *context) {
  const struct frame *home = NULL;
  json_t *named = NULL, *typed = NULL;
  g_autoptr(GString) name = g_string_new(NULL);
  bool is_member = false;
  for (size_t i = 1; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    json_t *answer = g_hash_table_lookup(inquiry->answers, frame);
    const char *role = text_in(answer, "role") ?: "", *own_name = text_in(answer, "name");
    if (frame->in_library)
      continue;
    if (is_member && (!own_name || !(g_str_equal(role, "object") || g_str_equal(role, "member"))))
      break;
    if (text_in(answer, "element") && !is_member)
      typed = answer;
    if (own_name && is_member) {
      g_string_prepend(g_string_prepend_c(name, '.'), own_name);
      home = frame;
    } else if (own_name) {
      g_string_assign(name, own_name);
      named = answer;
      home = frame;
    }
    is_member = g_str_equal(role, "member");
    if (!is_member && !g_str_equal(role, "result"))
      break;
  }
  g_autofree char *type = home ? type_text(context, named, typed) : NULL;
  if (type)
    g_string_append_printf(name, " (%s)", type);
  context->variable = home ? intern(name->str) : context->variable;
  for (size_t i = context->stack.depth; home && i--;)
    if (context->stack.frames[i] == home)
      context->summary.variable_frame = i;
  return home;
}

// Returns the answers by frame. `homes` may be NULL.
static GHashTable *inquire(const struct profile *profile, const GPtrArray *contexts,
                           GHashTable *homes) {
  g_autoptr(GArray) batches = NEW_ARRAY(struct batch);
  struct inquiry inquiry = {profile,
                            !homes,
                            homes || build_folder ? MAX_ADVISED_UNITS : MAX_NAMED_UNITS,
                            units_new(build_folder),
                            batches,
                            g_hash_table_new_full(NULL, NULL, NULL, drop_answer)};
  EACH_POINTER (struct context, context, contexts) {
    const struct frame **frames = context->stack.frames;
    for (size_t i = 1, asked = 0; i < context->stack.depth && asked < ASKED_FRAMES; i++) {
      if (frames[i]->in_library || no_sources || context->in_driver)
        continue;
      add_question(&inquiry, frames[i], frames[i - 1]);
      asked++;
    }
  }
  EACH (struct batch, batch, batches) {
    ask(&inquiry, batch);
    g_ptr_array_unref(batch->frames);
    json_decref(batch->questions);
  }
  progress_end();
  units_free(inquiry.units);
  EACH_POINTER (struct context, context, contexts) {
    const struct frame *home = context->in_driver ? NULL : name_context(&inquiry, context);
    if (homes && home)
      g_hash_table_insert(homes, context, (void *)home);
  }
  return inquiry.answers;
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
  EACH_POINTER (struct context, context, all)
    if (!context->in_driver && counts[context->space]++ < NAMED_PER_SPACE)
      g_ptr_array_add(chosen, context);
  g_hash_table_unref(inquire(profile, chosen, NULL));
}

static struct fix fix_for(GHashTable *answers, const struct finding *finding) {
  const struct frame *frame = context_site(finding->context);
  json_t *fixes = json_object_get(g_hash_table_lookup(answers, frame), "fixes");
  json_t *found = json_object_get(fixes, finding->kind->name);
  json_t *edits = json_object_get(found, "edits");
  struct fix fix = {frame->file, intern(text_in(found, "message") ?: ""), count_in(found, "line"),
                    .column = count_in(found, "column")};
  for (; fix.edit_count < MIN(json_array_size(edits), G_N_ELEMENTS(fix.edits)); fix.edit_count++) {
    json_t *edit = json_array_get(edits, fix.edit_count);
    fix.edits[fix.edit_count] = (struct edit){count_in(edit, "offset"), count_in(edit, "length"),
                                              intern(text_in(edit, "text") ?: "")};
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
  g_autoptr(GHashTable) answers = inquire(profile, contexts, advice.frames);
  // Again, since the evidence speaks of other contexts by name.
  advice.findings = find_findings(profile);
  advice.fixes = g_new0(struct fix, advice.findings->len);
  for (size_t i = 0; i < advice.findings->len; i++)
    advice.fixes[i] = fix_for(answers, &g_array_index(advice.findings, struct finding, i));
  return advice;
}

void advice_clear(struct advice *advice) {
  g_array_unref(advice->findings);
  g_free(advice->fixes);
  g_hash_table_unref(advice->frames);
}

const struct frame *advice_frame(const struct advice *advice, const struct context *context) {
  return g_hash_table_lookup(advice->frames, context) ?: context_site(context);
}
