// Sums contexts, and says which of their figures were measured.
#include "model/context.h"

#include "format/mib.h"

#include <glib.h>
#include <string.h>

const char *const space_names[PROF_SPACES] = {
    [PROF_HOST] = "host",     [PROF_DEVICE] = "device", [PROF_MANAGED] = "managed",
    [PROF_PINNED] = "pinned", [PROF_POOL] = "pool",     [PROF_OPENCL] = "opencl",
    [PROF_MAPPED] = "mapped", [PROF_SYMBOL] = "symbol", [PROF_SHARED] = "shared",
};

#define PART(type, member, add)                                                                    \
  {type, offsetof(struct context, member), sizeof *((struct context *)0)->member, add}

static void usage_add(void *sum, const void *more) {
  prof_usage_merge(sum, more);
}

// Keeps the shortest stretches, so that the result is true of every block.
static void activity_add(void *sum, const void *more) {
  struct prof_activity *to = sum;
  const struct prof_activity *from = more;
  to->blocks += from->blocks;
  to->lead_ms = MIN(to->lead_ms, from->lead_ms);
  to->idle_ms = MIN(to->idle_ms, from->idle_ms);
  to->tail_ms = MIN(to->tail_ms, from->tail_ms);
}

const struct context_part context_parts[] = {
    PART(PROF_LEAKS, leaks, NULL),
    PART(PROF_HOST_DETAIL, host_detail, NULL),
    PART(PROF_DEVICE_DETAIL, device_detail, NULL),
    PART(PROF_USAGE, usage, usage_add),
    PART(PROF_ACTIVITY, activity, activity_add),
};
const size_t context_part_count = G_N_ELEMENTS(context_parts);

const void *context_part(const struct context *context, const struct context_part *part) {
  return *(void *const *)((const char *)context + part->member);
}

void context_add_part(struct context *context, const struct context_part *part, const void *more) {
  uint64_t **sum = (uint64_t **)((char *)context + part->member);
  if (!*sum) {
    *sum = g_memdup2(more, part->bytes);
  } else if (part->add) {
    part->add(*sum, more);
  } else {
    // Field 0 is the context's id.
    for (size_t i = 1; i < part->bytes / sizeof(uint64_t); i++)
      (*sum)[i] += ((const uint64_t *)more)[i];
  }
}

void traffic_add(struct prof_traffic *sum, const struct prof_traffic *more) {
  sum->reads += more->reads;
  sum->writes += more->writes;
  sum->bytes_read += more->bytes_read;
  sum->bytes_written += more->bytes_written;
}

void totals_add(struct prof_totals *sum, const struct prof_totals *more) {
  if (more->allocs && (!sum->allocs || more->first_alloc_ms < sum->first_alloc_ms))
    sum->first_alloc_ms = more->first_alloc_ms;
  sum->last_free_ms = MAX(sum->last_free_ms, more->last_free_ms);
  sum->flags |= more->flags;
  sum->allocs += more->allocs;
  sum->frees += more->frees;
  sum->bytes_allocated += more->bytes_allocated;
  sum->live_blocks += more->live_blocks;
  sum->live_bytes += more->live_bytes;
  sum->peak_bytes += more->peak_bytes;
  sum->blocks_at_peak += more->blocks_at_peak;
  sum->bytes_at_peak += more->bytes_at_peak;
  sum->host_accesses += more->host_accesses;
  traffic_add(&sum->device, &more->device);
  sum->copied_in += more->copied_in;
  sum->copied_out += more->copied_out;
  sum->untouched_bytes += more->untouched_bytes;
  prof_mib_merge(&sum->mib, &more->mib);
}

static void growth_add(struct prof_growth *sum, const struct prof_growth *more) {
  sum->bytes += more->bytes;
  sum->blocks += more->blocks;
}

static void summary_add(struct prof_summary *sum, const struct prof_summary *more,
                        uint64_t first_member) {
  for (int unit = 0; unit < PROF_GROWTH_UNITS; unit++)
    growth_add(&sum->growth[unit], &more->growth[unit]);
  growth_add(&sum->per_launch, &more->per_launch);
  growth_add(&sum->per_allocation, &more->per_allocation);
  for (int kind = 0; kind < PROF_SPREADS; kind++) {
    struct prof_spread *spread = &sum->spread[kind];
    const struct prof_spread *other = &more->spread[kind];
    if (!sum->members || other->min < spread->min)
      spread->min = other->min;
    if (!sum->members || other->max > spread->max) {
      spread->max = other->max;
      spread->max_member = first_member + other->max_member;
    }
  }
  sum->flags |= more->flags;
  sum->members += more->members;
}

// The sum has a type only if all that were accessed have the same.
static void add_accesses(struct context *sum, const struct context *more) {
  if (!sum->accesses) {
    sum->accesses = accesses_new();
    sum->type = more->type ? g_rc_box_acquire(more->type) : NULL;
  } else if (!is_same_type(sum->type, more->type)) {
    g_clear_pointer(&sum->type, element_type_release);
  }
  accesses_add(sum->accesses, more->accesses);
}

void context_add(struct context *sum, const struct context *more, uint64_t first_member) {
  if (more->accesses)
    add_accesses(sum, more);
  totals_add(&sum->totals, &more->totals);
  summary_add(&sum->summary, &more->summary, first_member);
  if (!sum->backs_pool)
    sum->backs_pool = more->backs_pool;
  if (!sum->variable) {
    sum->variable = more->variable;
    sum->summary.variable_frame = more->summary.variable_frame;
  }
  for (size_t i = 0; i < context_part_count; i++) {
    const void *record = context_part(more, &context_parts[i]);
    if (record)
      context_add_part(sum, &context_parts[i], record);
  }
}

void context_free(struct context *context) {
  for (size_t i = 0; i < context_part_count; i++)
    g_free((void *)context_part(context, &context_parts[i]));
  g_clear_pointer(&context->accesses, accesses_free);
  g_clear_pointer(&context->type, element_type_release);
  g_free(context->stack.frames);
  g_free(context);
}

bool has_host_accesses(const struct context *context) {
  return !(context->totals.flags & PROF_NO_HOST_COUNTS) && !context->in_driver &&
         context->space != PROF_OPENCL;
}

bool has_host_detail(const struct context *context) {
  return has_host_accesses(context) && !(context->summary.flags & PROF_NO_HOST_DETAIL);
}

bool has_device_traffic(const struct context *context) {
  uint64_t flags = context->totals.flags;
  return (flags & PROF_DEVICE_VISIBLE) && !(flags & PROF_NO_DEVICE_COUNTS) &&
         context->space != PROF_OPENCL;
}

const struct prof_traffic *context_traffic(const struct context *context, enum side side) {
  static const struct prof_traffic none;
  if (side == SIDE_DEVICE)
    return context->totals.flags & PROF_DEVICE_VISIBLE ? &context->totals.device : NULL;
  if (!has_host_detail(context))
    return NULL;
  return context->host_detail ? &context->host_detail->traffic : &none;
}

bool has_sites(const struct context *context, enum side side) {
  return context_traffic(context, side) && !(context->summary.flags & PROF_NO_SITES);
}

bool has_whole_traffic(const struct context *context, enum side side) {
  return side == SIDE_HOST ? has_host_detail(context) : has_device_traffic(context);
}

bool has_copies(const struct context *context) {
  return !(context->totals.flags & PROF_HOST_COPIED);
}

bool has_escaped(const struct context *context) {
  return context->totals.flags & PROF_ESCAPED;
}

bool has_accesses(const struct context *context) {
  return has_host_accesses(context) && !(context->totals.flags & PROF_NO_DEVICE_COUNTS);
}

uint64_t context_accesses(const struct context *context) {
  return context->totals.mib.accesses.total;
}

bool is_suppressed(const struct context *context) {
  return context->summary.flags & PROF_SUPPRESSED;
}

uint64_t lost_bytes(const struct context *context) {
  if (!context->leaks || is_suppressed(context))
    return 0;
  return context->leaks->bytes[PROF_DEFINITELY] + context->leaks->bytes[PROF_INDIRECTLY];
}

uint64_t lost_blocks(const struct context *context) {
  if (!context->leaks || is_suppressed(context))
    return 0;
  return context->leaks->blocks[PROF_DEFINITELY] + context->leaks->blocks[PROF_INDIRECTLY];
}

const struct frame *context_site(const struct context *context) {
  const struct frame *frame = stack_user_frame(&context->stack);
  if (frame)
    return frame;
  return context->stack.frames[context->stack.depth > 1 ? 1 : 0];
}

const struct frame *context_variable_frame(const struct context *context) {
  uint64_t index = context->summary.variable_frame;
  return context->variable && index && index < context->stack.depth ? context->stack.frames[index]
                                                                    : context_site(context);
}

const struct frame *context_user_frame(const struct context *context, size_t level) {
  for (size_t i = 0; i < context->stack.depth; i++) {
    if (context->stack.frames[i]->in_library)
      continue;
    if (level == 0)
      return context->stack.frames[i];
    level--;
  }
  return NULL;
}

const struct frame *context_caller(const struct context *context) {
  return context_user_frame(context, 1);
}

const char *context_name(const struct context *context) {
  if (!context->label)
    return context->variable;
  g_autofree char *quoted = g_strdup_printf("\"%s\"", context->label);
  return intern(quoted);
}

static char *declaration_text(const struct context *context) {
  const struct frame *frame = context->stack.frames[context->stack.depth - 1];
  const char *name = context_name(context) ? context_name(context) : frame->function->brief;
  if (frame->line)
    return g_strdup_printf("%s:%u %s", basename(frame->file), frame->line, name);
  return g_strconcat(basename(frame->file), *frame->file ? " " : "", name, NULL);
}

char *context_text(const struct context *context, size_t callers) {
  if (prof_is_declared(context->space))
    return declaration_text(context);
  GString *text = g_string_new(NULL);
  g_autofree char *site = frame_text(context_variable_frame(context));
  g_string_append(text, site);
  if (context_variable_frame(context) != context_site(context))
    callers = 0;
  for (size_t level = 1; level <= callers && context_user_frame(context, level); level++) {
    g_autofree char *caller = frame_text(context_user_frame(context, level));
    g_string_append_printf(text, " < %s", caller);
  }
  if (context_name(context))
    g_string_append_printf(text, " %s", context_name(context));
  if (context->in_driver)
    g_string_append(text, " (inside the driver)");
  return g_string_free(text, false);
}

const char *space_noun(enum prof_space space) {
  if (space == PROF_HOST)
    return "block";
  if (space == PROF_MAPPED)
    return "mapping";
  if (prof_is_declared(space))
    return "variable";
  return space == PROF_OPENCL ? "object" : "buffer";
}

static const char *opencl_noun(const char *api) {
  static const struct {
    const char *in_name, *noun;
  } kinds[] = {
      {"Enqueue", "event"}, {"Event", "event"},     {"Kernel", "kernel"},   {"Program", "program"},
      {"Queue", "queue"},   {"Context", "context"}, {"Sampler", "sampler"}, {"Image", "image"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (strstr(api, kinds[i].in_name))
      return kinds[i].noun;
  return "buffer";
}

const char *context_noun(const struct context *context) {
  if (context->space == PROF_OPENCL)
    return opencl_noun(context->stack.frames[0]->function->brief);
  return space_noun(context->space);
}
