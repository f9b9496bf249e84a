// Chooses a context's type among those that its frames give, and only one that fits its blocks.
#include "source_lookup/types.h"

#include <string.h>

static bool flag_in(json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

// `argument` is the text that follows "allocator<".
static bool allocator_is_for(const char *argument, json_t *layout) {
  const char *key = text_or_empty(layout, "key");
  g_autofree char *head = g_strndup(argument, strcspn(argument, "<>,"));
  if (!flag_in(layout, "in_node"))
    return g_str_has_suffix(g_strchomp(head), key);
  return (strstr(head, "_node") || strstr(head, "_inplace") || strstr(head, "_emplace")) &&
         strstr(argument, key);
}

// A library may allocate much else on its way, such as what an element's copy needs.
static bool library_allocates(const struct stack *stack, json_t *layout) {
  bool only_passes_on = !flag_in(layout, "in_node");
  for (size_t i = 1; i < stack->depth && stack->frames[i]->in_library; i++) {
    const struct name *function = stack->frames[i]->function;
    const char *allocator = strstr(function->full, "allocator<");
    if (allocator && g_str_has_suffix(function->brief, "allocator::allocate"))
      return allocator_is_for(allocator + strlen("allocator<"), layout);
    g_autofree char *name = g_ascii_strdown(function->brief, -1);
    only_passes_on &= stack->frames[i]->in_wrapper || strstr(name, "alloc") ||
                      strstr(name, "make_unique") || strstr(name, "memory_resource");
  }
  return only_passes_on;
}

static bool holds_whole_elements(const struct prof_mib *mib, const struct element_type *type) {
  return (mib->size.min - type->header_bytes) % type->bytes == 0 &&
         (mib->size.max - type->header_bytes) % type->bytes == 0 &&
         (mib->size.total - mib->blocks * type->header_bytes) % type->bytes == 0;
}

static void add_fields(struct element_type *type, json_t *layout) {
  size_t index;
  json_t *each;
  json_array_foreach(json_object_get(layout, "fields"), index, each) {
    struct field field = {intern(text_or_empty(each, "name")), intern(text_or_empty(each, "type")),
                          count_in(each, "offset"), count_in(each, "bytes")};
    g_array_append_val(type->fields, field);
  }
}

// NULL if blocks of these sizes cannot hold it.
static struct element_type *type_for(const struct prof_mib *mib, json_t *layout) {
  enum { NODE_ALIGNMENT = 8 };
  struct element_type model = {intern(text_or_empty(layout, "name")), count_in(layout, "bytes"),
                               count_in(layout, "header"), .is_open = flag_in(layout, "open")};
  bool is_struct = json_array_size(json_object_get(layout, "fields"));
  if (!model.bytes || model.bytes > MAX_ELEMENT_BYTES ||
      (!model.is_open && mib->size.max < model.header_bytes + model.bytes))
    return NULL;
  bool has_rest = false;
  if (flag_in(layout, "in_node")) {
    model.header_bytes = (mib->size.max - model.bytes) / NODE_ALIGNMENT * NODE_ALIGNMENT;
    if (mib->size.min != mib->size.max || model.header_bytes > MAX_ELEMENT_BYTES)
      return NULL;
  } else if (!model.is_open) {
    has_rest = (is_struct && flag_in(layout, "extra")) || !holds_whole_elements(mib, &model);
  }
  if (has_rest && (!is_struct || mib->size.min < model.bytes))
    return NULL;
  model.is_open |= has_rest;
  struct element_type *type = element_type_new(model);
  add_fields(type, layout);
  struct field rest = {intern("(rest)"), intern(""), .offset = model.bytes};
  if (has_rest)
    g_array_append_val(type->fields, rest);
  return type;
}

static bool wants_type(const struct context *context) {
  return !context->type && context->accesses && context->totals.mib.blocks &&
         (context->accesses->offsets[SIDE_HOST]->len ||
          context->accesses->offsets[SIDE_DEVICE]->len);
}

// Each function that passes the memory on may know it by another type, such as a common header's.
// The largest says most.
void set_type(const struct lookup *lookup, struct context *context) {
  if (!wants_type(context))
    return;
  for (size_t i = 1; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    if (frame->in_library)
      continue;
    json_t *answer = g_hash_table_lookup(lookup->answers, frame);
    json_t *layout = json_object_get(answer, "layout");
    if (layout && (!context->type || count_in(layout, "bytes") > context->type->bytes) &&
        library_allocates(&context->stack, layout)) {
      struct element_type *type = type_for(&context->totals.mib, layout);
      if (type) {
        g_clear_pointer(&context->type, element_type_release);
        context->type = type;
      }
    }
    if (!g_str_equal(text_or_empty(answer, "role"), "result"))
      break;
  }
}

void find_types(const struct profile *profile) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (wants_type(context))
      g_ptr_array_add(contexts, context);
  if (!contexts->len)
    return;
  struct lookup lookup = look_up(profile, contexts, MANY_UNITS);
  EACH_POINTER (struct context, context, contexts)
    set_type(&lookup, context);
  lookup_clear(&lookup);
}
