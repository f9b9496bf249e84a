// Sums the counts by site and by offset.
#include "model/accesses.h"

#include <string.h>

const char *const side_names[SIDES] = {"host", "device"};

struct accesses *accesses_new(void) {
  struct accesses *accesses = g_new(struct accesses, 1);
  for (int side = 0; side < SIDES; side++) {
    accesses->sites[side] = NEW_ARRAY(struct access_site);
    accesses->offsets[side] = NEW_ARRAY(struct prof_offset_counts);
  }
  accesses->shared_lines = NEW_ARRAY(struct shared_line);
  return accesses;
}

void accesses_free(struct accesses *accesses) {
  for (int side = 0; side < SIDES; side++) {
    g_array_unref(accesses->sites[side]);
    g_array_unref(accesses->offsets[side]);
  }
  g_array_unref(accesses->shared_lines);
  g_free(accesses);
}

// Code with no line is told apart by its function, and only without one by its address.
static int compare_frames(const struct frame *a, const struct frame *b) {
  if (a->file != b->file)
    return strcmp(a->file, b->file);
  if (a->line != b->line)
    return COMPARE(a->line, b->line);
  if (a->column != b->column)
    return COMPARE(a->column, b->column);
  if (a->function != b->function)
    return strcmp(a->function->linkage, b->function->linkage);
  if (*a->function->linkage)
    return 0;
  return a->module != b->module ? strcmp(a->module, b->module) : COMPARE(a->offset, b->offset);
}

static int compare_sites(const void *left, const void *right) {
  const struct stack *a = ((const struct access_site *)left)->stack;
  const struct stack *b = ((const struct access_site *)right)->stack;
  for (size_t i = 1; a != b && i <= MIN(a->depth, b->depth); i++) {
    int order = compare_frames(a->frames[a->depth - i], b->frames[b->depth - i]);
    if (order)
      return order;
  }
  return COMPARE(a->depth, b->depth);
}

static void add_site(void *sum, const void *more) {
  prof_site_counts_add(&((struct access_site *)sum)->counts,
                       &((const struct access_site *)more)->counts);
}

static int compare_offsets(const void *left, const void *right) {
  const struct prof_offset_counts *a = left, *b = right;
  if (a->span != b->span || a->step != b->step)
    return a->span != b->span ? COMPARE(a->span, b->span) : COMPARE(a->step, b->step);
  if (a->period != b->period)
    return COMPARE(a->period, b->period);
  return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->bytes, b->bytes);
}

static void add_offset(void *sum, const void *more) {
  struct prof_offset_counts *to = sum;
  const struct prof_offset_counts *from = more;
  to->reads += from->reads;
  to->writes += from->writes;
}

static void join_equal_rows(GArray *rows, GCompareFunc compare, void (*add)(void *, const void *)) {
  g_array_sort(rows, compare);
  size_t bytes = g_array_get_element_size(rows), count = 0;
  for (size_t i = 0; i < rows->len; i++) {
    if (count && compare(rows->data + (count - 1) * bytes, rows->data + i * bytes) == 0)
      add(rows->data + (count - 1) * bytes, rows->data + i * bytes);
    else
      memmove(rows->data + count++ * bytes, rows->data + i * bytes, bytes);
  }
  g_array_set_size(rows, count);
}

void compact_offsets(GArray *offsets) {
  join_equal_rows(offsets, compare_offsets, add_offset);
}

void accesses_compact(struct accesses *accesses) {
  for (int side = 0; side < SIDES; side++) {
    join_equal_rows(accesses->sites[side], compare_sites, add_site);
    compact_offsets(accesses->offsets[side]);
  }
}

static void append_all(GArray *sum, const GArray *more) {
  g_array_append_vals(sum, more->data, more->len);
}

void accesses_add(struct accesses *sum, const struct accesses *more) {
  for (int side = 0; side < SIDES; side++) {
    append_all(sum->sites[side], more->sites[side]);
    append_all(sum->offsets[side], more->offsets[side]);
  }
  append_all(sum->shared_lines, more->shared_lines);
  accesses_compact(sum);
}

struct prof_site_counts sum_of_sites(const GArray *sites) {
  struct prof_site_counts sum = {0};
  EACH (struct access_site, site, sites)
    prof_site_counts_add(&sum, &site->counts);
  return sum;
}

bool has_one_stride(const struct prof_site_counts *counts, uint64_t *stride_bytes) {
  if (!counts->strides || counts->stride_bytes % counts->strides)
    return false;
  *stride_bytes = counts->stride_bytes / counts->strides;
  return counts->stride_squares == *stride_bytes * counts->stride_bytes;
}

const struct stack *intern_site_stack(const struct stack *stack) {
  for (size_t i = 0; i < stack->depth; i++)
    if (stack->frames[i]->line > stack->frames[i]->function_line + UINT64_C(1))
      ((struct name *)stack->frames[i]->function)->has_long_body = true;
  return intern_stack(stack);
}

static bool is_accessor(const struct frame *frame) {
  return frame->line && !frame->function->has_long_body;
}

static bool is_users(const struct frame *frame) {
  return !frame->in_library || frame->in_wrapper;
}

const struct frame *access_frame(const struct stack *stack) {
  size_t at = 0;
  while (at < stack->depth && !is_users(stack->frames[at]))
    at++;
  if (at == stack->depth)
    return at ? stack->frames[0] : NULL;
  while (at + 1 < stack->depth && is_accessor(stack->frames[at]) && is_users(stack->frames[at + 1]))
    at++;
  return stack->frames[at];
}

struct element_type *element_type_new(struct element_type model) {
  model.fields = NEW_ARRAY(struct field);
  return g_rc_box_dup(sizeof model, &model);
}

static void clear_type(void *type) {
  g_array_unref(((struct element_type *)type)->fields);
}

void element_type_release(struct element_type *type) {
  g_rc_box_release_full(type, clear_type);
}

bool is_same_type(const struct element_type *a, const struct element_type *b) {
  return a && b && a->name == b->name && a->bytes == b->bytes &&
         a->header_bytes == b->header_bytes && a->is_open == b->is_open;
}
