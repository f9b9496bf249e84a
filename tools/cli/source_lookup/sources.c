// Names contexts' variables and finds their fixes, from the answers of gpu-memprof-source.
#include "source_lookup/sources.h"

#include "source_lookup/types.h"
#include "support/message.h"

#include <string.h>

enum { MAX_ADVISED_CONTEXTS = 1000, NAMED_PER_SPACE = 100 };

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
  struct lookup lookup = look_up(profile, chosen, few_units());
  EACH_POINTER (struct context, context, chosen) {
    name_context(&lookup, context);
    set_type(&lookup, context);
  }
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
  find_types(profile);
  g_autoptr(GArray) unnamed = find_findings(profile);
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH (struct finding, finding, unnamed) {
    if (contexts->len < MAX_ADVISED_CONTEXTS)
      g_ptr_array_add(contexts, (void *)finding->context);
    if (contexts->len < MAX_ADVISED_CONTEXTS && finding->other)
      g_ptr_array_add(contexts, (void *)finding->other);
  }
  struct advice advice = {.frames = g_hash_table_new(NULL, NULL)};
  struct lookup lookup = look_up(profile, contexts, MANY_UNITS);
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
