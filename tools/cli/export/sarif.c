// Writes the findings as SARIF 2.1.0, which code hosts and editors show beside the source.
#include "export/export.h"
#include "export/json_stream.h"
#include "source_lookup/source_positions.h"
#include "source_lookup/sources.h"
#include "support/message.h"
#include "view/selection.h"

// GitHub keeps 5,000 results, and takes 10 MB once compressed.
enum { MAX_RESULTS = 5000, MAX_FRAMES = 12, MAX_NAME_WIDTH = 200 };

struct sarif {
  const struct profile *profile;
  struct advice advice;
  struct source_positions *positions;
};

static const char *const levels[] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note"};

// Escapes brackets and braces, which would start a link or a placeholder in a SARIF message.
static json_t *message_of(const char *text) {
  g_autoptr(GString) escaped = g_string_new(NULL);
  for (; *text; text++) {
    if (*text == '[' || *text == ']' || *text == '\\')
      g_string_append_c(escaped, '\\');
    else if (*text == '{' || *text == '}')
      g_string_append_c(escaped, *text);
    g_string_append_c(escaped, *text);
  }
  return json_pack("{ss}", "text", escaped->str);
}

// Files under the current folder are relative, as code hosts expect.
static json_t *artifact_of(const char *file) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *root = g_strconcat(here, "/", NULL);
  bool is_below = g_str_has_prefix(file, root);
  g_autofree char *path = g_uri_escape_string(file + (is_below ? strlen(root) : 0), "/", false);
  if (is_below || *file != '/')
    return json_pack("{ss ss}", "uri", path, "uriBaseId", "SRCROOT");
  return json_pack("{ss+}", "uri", "file://", path);
}

// Code with no lines is placed in its binary, since a result must have a file.
static json_t *physical_location_of(const struct sarif *sarif, const struct frame *frame) {
  json_t *region = json_pack("{sI}", "startLine", (json_int_t)MAX(frame->line, 1));
  if (frame->line && frame->column)
    put_count(region, "startColumn",
              character_column(sarif->positions, frame->file, frame->line, frame->column));
  const char *file = frame->line ? frame->file : frame->module;
  if (!file || !*file)
    file = profile_process(sarif->profile, 0)->executable;
  return json_pack("{so so}", "artifactLocation", artifact_of(file), "region", region);
}

static json_t *location_of(const struct sarif *sarif, const struct frame *frame,
                           const char *message) {
  json_t *location = json_pack("{so}", "physicalLocation", physical_location_of(sarif, frame));
  if (frame->function) {
    g_autofree char *function = frame_function_text(frame),
                    *name = shortened(function, MAX_NAME_WIDTH);
    json_object_set_new(location, "logicalLocations",
                        json_pack("[{ss ss}]", "name", name, "kind", "function"));
  }
  if (message)
    json_object_set_new(location, "message", message_of(message));
  return location;
}

static json_t *stack_of(const struct sarif *sarif, const struct stack *stack) {
  json_t *frames = json_array();
  bool wants_all = wants_full_stacks() || !stack_user_frame(stack);
  for (size_t i = 1;
       i < stack->depth && (wants_full_stacks() || json_array_size(frames) < MAX_FRAMES); i++)
    if (wants_all || !stack->frames[i]->in_library)
      json_array_append_new(
          frames, json_pack("{so}", "location", location_of(sarif, stack->frames[i], NULL)));
  g_autofree char *text = g_strconcat("allocated by ", stack->frames[0]->function->brief, NULL);
  return json_pack("{so so}", "message", message_of(text), "frames", frames);
}

static json_t *replacement_of(const struct sarif *sarif, const char *file,
                              const struct edit *edit) {
  struct position start = position_at(sarif->positions, file, edit->offset);
  struct position end = position_at(sarif->positions, file, edit->offset + edit->length);
  return json_pack("{s{so so so so} s{ss}}", "deletedRegion", "startLine", json_count(start.line),
                   "startColumn", json_count(start.column), "endLine", json_count(end.line),
                   "endColumn", json_count(end.column), "insertedContent", "text", edit->text);
}

static json_t *fix_of(const struct sarif *sarif, const struct fix *fix) {
  json_t *replacements = json_array();
  for (size_t i = 0; i < fix->edit_count; i++)
    json_array_append_new(replacements, replacement_of(sarif, fix->file, &fix->edits[i]));
  return json_pack("{so s[{so so}]}", "description", message_of(fix->message), "artifactChanges",
                   "artifactLocation", artifact_of(fix->file), "replacements", replacements);
}

static json_t *result_of(const struct sarif *sarif, size_t index) {
  const struct advice *advice = &sarif->advice;
  const struct finding *finding = &g_array_index(advice->findings, struct finding, index);
  const struct context *context = finding->context;
  g_autofree char *saving = finding_saving_text(finding);
  g_autoptr(GString) text = g_string_new(NULL);
  if (context_name(context))
    g_string_append_printf(text, "%s: ", context_name(context));
  g_string_append_printf(text, "%s; %s", finding->evidence, finding->advice);
  if (saving)
    g_string_append_printf(text, "; %s", saving);
  g_string_append_c(text, '.');
  json_t *properties = json_pack("{ss}", "space", space_names[context->space]);
  put_count(properties, "bytes", finding->bytes);
  put_count(properties, "peakSaving", finding->peak_saving);
  put_count(properties, "trafficSaving", finding->traffic_saving);
  const struct frame *access = finding_access_frame(finding),
                     *origin = advice_frame(advice, context);
  const char *level = levels[finding->is_minor ? SEVERITY_NOTE : finding->kind->severity];
  json_t *result = json_pack("{ss si ss so s[o] s[o] so}", "ruleId", finding->kind->name,
                             "ruleIndex", (int)(finding->kind - finding_kinds), "level", level,
                             "message", message_of(text->str), "locations",
                             location_of(sarif, access ? access : origin, NULL), "stacks",
                             stack_of(sarif, &context->stack), "properties", properties);

  struct frame fault_location;
  json_t *related = NULL;
  if (finding->fault && fault_frame(finding->fault, &fault_location))
    related = location_of(sarif, &fault_location, "it happened here");
  else if (access)
    related = location_of(sarif, origin, "the memory comes from here");
  else if (finding->other)
    related =
        location_of(sarif, advice_frame(advice, finding->other), "that buffer is allocated here");
  if (related)
    json_object_set_new(result, "relatedLocations", json_pack("[o]", related));
  const struct frame *other = finding->other_access ? access_frame(finding->other_access) : NULL;
  if (access && other)
    json_array_append_new(json_object_get(result, "relatedLocations"),
                          location_of(sarif, other, "the other thread writes here"));
  if (advice->fixes[index].edit_count)
    json_object_set_new(result, "fixes", json_pack("[o]", fix_of(sarif, &advice->fixes[index])));
  return result;
}

static json_t *rules(void) {
  json_t *list = json_array();
  for (const struct finding_kind *kind = finding_kinds; kind < finding_kinds + finding_kind_count;
       kind++)
    json_array_append_new(list, json_pack("{ss so s{ss}}", "id", kind->name, "shortDescription",
                                          message_of(kind->meaning), "defaultConfiguration",
                                          "level", levels[kind->severity]));
  return list;
}

static void write_sarif(const struct profile *profile, FILE *out) {
  struct sarif sarif = {profile, read_advice(profile), source_positions_new()};
  json_t *results = json_array();
  size_t count = sarif.advice.findings->len, limit = row_limit(MAX_RESULTS);
  for (size_t i = 0; i < MIN(count, limit); i++)
    json_array_append_new(results, result_of(&sarif, i));
  if (count > limit)
    warn("only the first %zu of %zu findings are written; --top 0 writes all", limit, count);
  g_autofree char *here = g_get_current_dir();
  g_autofree char *root = g_uri_escape_string(here, "/", false);
  json_auto_t *log =
      json_pack("{ss ss s[{s{s{ss ss so}} s{s{ss++}} ss so}]}", "$schema",
                "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                "driver", "name", "gpu-memprof", "version", GPU_MEMPROF_VERSION, "rules", rules(),
                "originalUriBaseIds", "SRCROOT", "uri", "file://", root, root[1] ? "/" : "",
                "columnKind", "unicodeCodePoints", "results", results);
  json_dumpf(log, out, JSON_COMPACT);
  fputc('\n', out);
  advice_clear(&sarif.advice);
  source_positions_free(sarif.positions);
}

const struct exporter sarif_exporter = {
    .name = "sarif",
    .description = "The findings, with fix-its, for code scanning and editors",
    .write = write_sarif,
};
