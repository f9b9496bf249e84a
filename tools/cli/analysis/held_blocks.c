// Follows the links between lost blocks from the leaks that are not suppressed. An indirectly lost
// block that this does not reach is held by suppressed ones.
#include "analysis/held_blocks.h"

static bool has_own_leak(const struct context *context) {
  return context->leaks && !is_suppressed(context) && context->leaks->blocks[PROF_DEFINITELY];
}

static bool can_pass_on(const struct context *context) {
  return context->leaks && !is_suppressed(context) && context->leaks->blocks[PROF_INDIRECTLY];
}

static void add_link(GPtrArray **links, struct prof_leak_link *link) {
  if (!*links)
    *links = g_ptr_array_new();
  g_ptr_array_add(*links, link);
}

// A new array, by context id: whether it has a lost block that no suppression accounts for.
static bool *find_reported(const struct profile *profile) {
  size_t count = profile->contexts->len + 1;
  bool *is_reported = g_new0(bool, count);
  g_autofree GPtrArray **links_from = g_new0(GPtrArray *, count);
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  EACH (struct prof_leak_link, link, profile->leak_links) {
    add_link(&links_from[link->parent], link);
    add_link(&links_from[link->leader], link);
  }
  EACH_POINTER (struct context, context, profile->contexts) {
    is_reported[context->id] = has_own_leak(context);
    if (is_reported[context->id])
      g_ptr_array_add(waiting, context);
  }
  for (size_t next = 0; next < waiting->len; next++) {
    const GPtrArray *links = links_from[((struct context *)waiting->pdata[next])->id];
    for (size_t i = 0; links && i < links->len; i++) {
      const struct prof_leak_link *link = links->pdata[i];
      struct context *held = profile_context(profile, link->context);
      if (is_reported[held->id] || !is_reported[link->parent] || !is_reported[link->leader] ||
          !can_pass_on(held))
        continue;
      is_reported[held->id] = true;
      g_ptr_array_add(waiting, held);
    }
  }
  for (size_t id = 0; id < count; id++)
    g_clear_pointer(&links_from[id], g_ptr_array_unref);
  return is_reported;
}

static void suppress(struct prof_leaks *leaks, const struct prof_leak_link *link) {
  uint64_t blocks = MIN(link->blocks, leaks->blocks[PROF_INDIRECTLY]);
  uint64_t bytes = MIN(link->bytes, leaks->bytes[PROF_INDIRECTLY]);
  leaks->blocks[PROF_INDIRECTLY] -= blocks;
  leaks->bytes[PROF_INDIRECTLY] -= bytes;
  leaks->suppressed_blocks += blocks;
  leaks->suppressed_bytes += bytes;
}

static bool has_suppressed_blocks(const struct profile *profile) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->leaks && (is_suppressed(context) || context->leaks->suppressed_blocks))
      return true;
  return false;
}

void suppress_held_blocks(struct profile *profile) {
  if (!has_suppressed_blocks(profile))
    return;
  g_autofree bool *is_reported = find_reported(profile);
  struct prof_leak_link *kept = (struct prof_leak_link *)profile->leak_links->data;
  size_t count = 0;
  EACH (struct prof_leak_link, link, profile->leak_links) {
    struct prof_leaks *leaks = profile_context(profile, link->context)->leaks;
    if (is_reported[link->parent] && is_reported[link->leader])
      kept[count++] = *link;
    else if (leaks)
      suppress(leaks, link);
  }
  g_array_set_size(profile->leak_links, count);
}
