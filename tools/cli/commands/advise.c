// `gpu-memprof advise`: the findings as a compiler's diagnostics, with fix-its.
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "support/output.h"
#include "view/parts.h"
#include "view/selection.h"

#include <jansson.h>
#include <string.h>

enum { DEFAULT_FINDINGS = 20, SHOWN_CALLERS = 2, MAX_LINE_BYTES = 400, TAB_WIDTH = 8 };

static char *fixes_path;

static const GOptionEntry options[] = {
    {"export-fixes", 0, 0, G_OPTION_ARG_FILENAME, &fixes_path,
     "Write the fix-its to FILE, which should end in .yaml, for clang-apply-replacements.", "FILE"},
    {0},
};

// Returns line `number` of a source file as a new string, or NULL.
static char *read_line(const struct profile *profile, const char *file, uint32_t number) {
  if (!number || !is_unchanged_since_run(profile, file))
    return NULL;
  FILE *stream = fopen(file, "re");
  if (!stream)
    return NULL;
  g_autofree char *line = NULL;
  size_t capacity = 0;
  uint32_t lines_read = 0;
  while (lines_read < number && getline(&line, &capacity, stream) >= 0)
    lines_read++;
  fclose(stream);
  return lines_read == number ? g_strchomp(g_strndup(line, MAX_LINE_BYTES)) : NULL;
}

static bool is_utf8_continuation(char byte) {
  return (byte & 0xc0) == 0x80;
}

// Returns the column of the caret on the screen, or -1 if the line cannot be shown.
static int print_source_line(const struct profile *profile, const char *file, uint32_t number,
                             uint32_t column) {
  g_autofree char *line = read_line(profile, file, number);
  if (!line)
    return -1;
  g_autoptr(GString) shown = g_string_new(NULL);
  int width = 0, caret = strspn(line, " ");
  for (const char *c = line; *c; c++) {
    if (c - line + 1 == column)
      caret = width;
    if (*c == '\t') {
      int blanks = TAB_WIDTH - width % TAB_WIDTH;
      g_string_append_printf(shown, "%*s", blanks, "");
      width += blanks;
    } else {
      g_string_append_c(shown, *c);
      width += !is_utf8_continuation(*c);
    }
  }
  print(PLAIN, "%5u | %s\n", number, shown->str);
  print(PLAIN, "      | %*s", caret, "");
  print(GOOD, "^\n");
  return caret;
}

static void print_location(const struct frame *frame) {
  g_autofree char *text = frame->line ? NULL : frame_text(frame);
  if (text)
    print(BOLD, "%s: ", text);
  else if (frame->column)
    print(BOLD, "%s:%u:%u: ", frame->file, frame->line, frame->column);
  else
    print(BOLD, "%s:%u: ", frame->file, frame->line);
}

static void print_note(const struct profile *profile, const struct frame *frame, const char *text) {
  print_location(frame);
  print(LOCATION, "note: ");
  print(PLAIN, "%s\n", text);
  print_source_line(profile, frame->file, frame->line, frame->column);
}

static void print_fix(const struct profile *profile, const struct fix *fix) {
  print(BOLD, "%s:%u:%u: ", fix->file, fix->line, fix->column);
  print(LOCATION, "note: ");
  print(PLAIN, "fix-it: %s\n", fix->message);
  int caret = print_source_line(profile, fix->file, fix->line, fix->column);
  g_auto(GStrv) lines = g_strsplit(fix->edits[fix->edit_count - 1].text, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (!*g_strstrip(*line))
      continue;
    print(PLAIN, "      | %*s", MAX(caret, 0), "");
    print(GOOD, "%s\n", *line);
  }
}

// One line of source can stand for many contexts, which only their callers tell apart.
static void print_callers(const struct stack *stack, const struct frame *frame) {
  size_t i = 0, shown = 0;
  while (i < stack->depth && stack->frames[i] != frame)
    i++;
  for (i++; i < stack->depth && shown < SHOWN_CALLERS; i++) {
    if (stack->frames[i]->in_library)
      continue;
    g_autofree char *text = frame_text(stack->frames[i]);
    print(DIM, "%s%s", shown ? " < " : "      = called from ", text);
    shown++;
  }
  if (shown)
    print(PLAIN, "\n");
}

static const struct finding *finding_at(const struct advice *advice, size_t index) {
  return &g_array_index(advice->findings, struct finding, index);
}

static void print_in_brief(const struct advice *advice, size_t index) {
  const struct finding *finding = finding_at(advice, index);
  const char *name = context_name(finding->context);
  const struct frame *access = finding_access_frame(finding);
  print_location(access ? access : advice_frame(advice, finding->context));
  print(finding->is_minor ? LOCATION : BAD, "%s: ", finding->is_minor ? "note" : "warning");
  print(PLAIN, "%s%s%s [%s]\n", name ? name : "", name ? ": " : "", finding->evidence,
        finding->kind->name);
}

static void print_finding(const struct profile *profile, const struct advice *advice,
                          size_t index) {
  const struct finding *finding = finding_at(advice, index);
  const struct context *context = finding->context;
  const struct frame *access = finding_access_frame(finding);
  const struct frame *frame = access ? access : advice_frame(advice, context);
  print(PLAIN, "\n");
  print_location(frame);
  print(BAD, "%s: ", finding->kind->severity == SEVERITY_ERROR ? "error" : "warning");
  if (context_name(context))
    print(BOLD, "%s: ", context_name(context));
  print(BOLD, "%s", finding->evidence);
  print(PLAIN, " [%s]\n", finding->kind->name);
  print_source_line(profile, frame->file, frame->line, frame->column);
  const struct stack *stack = access ? finding->access : &context->stack;
  if (wants_full_stacks())
    print_stack(stack, 8);
  else
    print_callers(stack, frame);
  if (finding->contexts)
    print(DIM, "      = and %s through this line\n",
          counted(finding->contexts->len - 1, "other stack").text);
  g_autofree char *saving = finding_saving_text(finding);
  print(PLAIN, "      = %s\n", finding->advice);
  if (saving)
    print(GOOD, "      = %s\n", saving);

  const struct frame *other = finding->other_access ? access_frame(finding->other_access) : NULL;
  if (other && access && other->place != access->place)
    print_note(profile, other, "the other thread writes here");
  if (access)
    print_note(profile, advice_frame(advice, context),
               prof_is_declared(context->space) ? "it is declared here" : "it is allocated here");
  struct frame fault_location;
  if (finding->fault && fault_frame(finding->fault, &fault_location))
    print_note(profile, &fault_location, "it happened here");
  if (finding->other)
    print_note(profile, advice_frame(advice, finding->other), "that buffer is allocated here");
  if (advice->fixes[index].edit_count)
    print_fix(profile, &advice->fixes[index]);
}

// Returns the number of changes that the chosen findings call for, the minor ones aside.
static size_t print_changes(const struct profile *profile, const struct advice *advice,
                            const bool *chosen) {
  size_t count = advice->findings->len, changes = 0, limit = row_limit(DEFAULT_FINDINGS);
  g_autofree size_t *next = g_new(size_t, count), *first = g_new(size_t, count); // With one cause.
  for (size_t i = 0; i < count; i++)
    first[i] = count;
  for (size_t end = count; end > 0; end--) {
    const struct finding *finding = finding_at(advice, end - 1);
    if (!chosen[end - 1] || finding->is_minor)
      continue;
    next[end - 1] = first[finding->cause];
    first[finding->cause] = end - 1;
  }
  for (size_t cause = 0; cause < count; cause++) {
    if (first[cause] == count || changes++ >= limit)
      continue;
    print_finding(profile, advice, first[cause]);
    size_t others = 0;
    for (size_t i = next[first[cause]]; i < count; i = next[i]) {
      if (!others)
        print(PLAIN, "      = likewise:\n");
      if (others++ < limit)
        print_in_brief(advice, i);
    }
    print_omitted(others, limit, "finding");
  }
  print_omitted(changes, limit, "finding");
  return changes;
}

static size_t print_minor_findings(const struct advice *advice, const bool *chosen) {
  size_t count = 0, limit = row_limit(DEFAULT_FINDINGS);
  for (size_t i = 0; i < advice->findings->len; i++) {
    if (!chosen[i] || !finding_at(advice, i)->is_minor)
      continue;
    if (!count)
      print(BOLD, "\nMinor, since little would be gained:\n");
    if (count++ < limit)
      print_in_brief(advice, i);
  }
  print_omitted(count, limit, "finding");
  return count;
}

static void print_predictions(const struct profile *profile, const struct advice *advice,
                              const bool *chosen) {
  g_autofree bool *fixed = g_new(bool, advice->findings->len);
  bool has_leak[PROF_SPACES] = {false};
  for (size_t i = 0; i < advice->findings->len; i++) {
    const struct finding *finding = &g_array_index(advice->findings, struct finding, i);
    fixed[i] = chosen[i] && advice->fixes[i].edit_count;
    has_leak[finding->context->space] |=
        finding->kind->severity == SEVERITY_WARNING && !finding->access;
  }
  for (int space = 0; space < PROF_SPACES; space++) {
    uint64_t now = profile->peaks[space].bytes, with_all, with_fixes;
    if (!predict_peak(profile, space, advice->findings, chosen, &with_all) || with_all >= now)
      continue;
    print(PLAIN, "%s lowers the %s peak from %s to ",
          has_leak[space] ? "Leaks and growth aside, this advice" : "All of this advice",
          space_names[space], human_bytes(now).text);
    print(GOOD, "%s", human_bytes(with_all).text);
    if (predict_peak(profile, space, advice->findings, fixed, &with_fixes) && with_fixes < now &&
        with_fixes != with_all)
      print(PLAIN, "; the fix-its alone, to %s", human_bytes(with_fixes).text);
    print(PLAIN, ".\n");
  }
}

struct file_edit {
  const char *file;
  struct edit edit;
};

// At the same offset, an insertion comes before a replacement.
static int compare_edits(const void *left, const void *right) {
  const struct file_edit *a = left, *b = right;
  if (a->file != b->file)
    return strcmp(a->file, b->file);
  if (a->edit.offset != b->edit.offset)
    return COMPARE(a->edit.offset, b->edit.offset);
  if (a->edit.length != b->edit.length)
    return COMPARE(a->edit.length, b->edit.length);
  return strcmp(a->edit.text, b->edit.text);
}

// Joins edits that touch, because clang-apply-replacements takes them for a conflict. Text that is
// inserted inside a removed line ends up where that line was.
static json_t *replacements_of(GArray *edits) {
  g_array_sort(edits, compare_edits);
  json_t *list = json_array();
  const struct file_edit *all = (const void *)edits->data;
  for (size_t first = 0, next; first < edits->len; first = next) {
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t start = all[first].edit.offset, end = start;
    for (next = first;
         next < edits->len && all[next].file == all[first].file && all[next].edit.offset <= end;
         next++) {
      if (next == first || compare_edits(&all[next - 1], &all[next]))
        g_string_append(text, all[next].edit.text);
      end = MAX(end, all[next].edit.offset + all[next].edit.length);
    }
    json_array_append_new(list, json_pack("{ss sI sI ss}", "FilePath", all[first].file, "Offset",
                                          (json_int_t)start, "Length", (json_int_t)(end - start),
                                          "ReplacementText", text->str));
  }
  return list;
}

// clang-apply-replacements reads YAML, of which JSON is a subset.
static void export_fixes(const struct advice *advice, const bool *chosen) {
  g_autoptr(GArray) edits = NEW_ARRAY(struct file_edit);
  for (size_t i = 0; i < advice->findings->len; i++) {
    for (size_t j = 0; chosen[i] && j < advice->fixes[i].edit_count; j++) {
      struct file_edit edit = {advice->fixes[i].file, advice->fixes[i].edits[j]};
      g_array_append_val(edits, edit);
    }
  }
  json_auto_t *document =
      json_pack("{ss so}", "MainSourceFile", "", "Replacements", replacements_of(edits));
  FILE *out = output_open(fixes_path);
  json_dumpf(document, out, JSON_INDENT(2));
  fputc('\n', out);
  output_close(out);
}

static bool is_finding_selected(const struct finding *finding) {
  for (size_t i = 0; finding->contexts && i < finding->contexts->len; i++)
    if (is_selected(finding->contexts->pdata[i]))
      return true;
  return is_selected(finding->context);
}

static int run_advise(char **paths) {
  protect_inputs(fixes_path, paths);
  struct profile *profile = load_profiles(paths);
  struct advice advice = read_advice(profile);
  print_heading(profile);
  g_autofree bool *chosen = g_new(bool, advice.findings->len);
  size_t count = 0, fix_count = 0;
  for (size_t i = 0; i < advice.findings->len; i++) {
    chosen[i] = is_finding_selected(&g_array_index(advice.findings, struct finding, i));
    if (!chosen[i])
      continue;
    count++;
    fix_count += advice.fixes[i].edit_count != 0;
  }
  size_t changes = print_changes(profile, &advice, chosen);
  size_t minor_count = print_minor_findings(&advice, chosen);
  print(BOLD, "\n%s", count ? counted(count, "finding").text : "No findings");
  if (changes + minor_count < count)
    print(PLAIN, " for %s", counted(changes, "change").text);
  if (minor_count)
    print(PLAIN, ", %zu minor", minor_count);
  if (fix_count)
    print(PLAIN, ", %zu with a fix-it%s", fix_count, fixes_path ? "" : " (--export-fixes FILE)");
  print(PLAIN, ".\n");
  print_predictions(profile, &advice, chosen);
  if (findings_caveat(profile))
    print(DIM, "%s\n", findings_caveat(profile));
  if (fixes_path)
    export_fixes(&advice, chosen);
  advice_clear(&advice);
  profile_free(profile);
  return 0;
}

static char *list_kinds(void) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < finding_kind_count; i++)
    g_string_append_printf(list, "%s\t%s\n", finding_kinds[i].name, finding_kinds[i].meaning);
  return g_string_free(list, false);
}

const struct command advise_command = {
    .name = "advise",
    .operands = "PROFILE...",
    .summary = "What should change, at which line, and what does it save?",
    .details = "Prints the findings as a compiler would, errors first and then by what they save. "
               "It reads the sources for each allocation's variable and type, and for edits that "
               "are safe. The kinds of finding are:",
    .options = options,
    .more_details = list_kinds,
    .examples = {{"app.prof", "What to change first"},
                 {"-p build --space device app.prof", "On the GPU, with the build's own flags"},
                 {"--export-fixes fixes/app.yaml app.prof", "For clang-apply-replacements fixes"}},
    .run = run_advise,
};
