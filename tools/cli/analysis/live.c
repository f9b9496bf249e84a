// What was live at one moment, and how much of each pool was in use.
#include "analysis/live.h"

void apply_snapshot(struct amount *live, const struct snapshot *snapshot) {
  EACH (struct prof_live, change, snapshot->changes) {
    live[change->context].bytes += change->bytes;
    live[change->context].blocks += change->blocks;
  }
}

static int compare_serials(const void *a, const void *b) {
  return COMPARE(((const struct prof_buffer *)a)->serial, ((const struct prof_buffer *)b)->serial);
}

static struct live_memory live_memory_new(const struct profile *profile) {
  return (struct live_memory){g_new0(struct amount, profile->contexts->len + 1),
                              NEW_ARRAY(struct prof_buffer)};
}

struct live_memory live_memory_at_snapshot(const struct profile *profile,
                                           const struct snapshot *snapshot) {
  struct live_memory memory = live_memory_new(profile);
  g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
  EACH (const struct snapshot, earlier, profile->snapshots) {
    apply_snapshot(memory.live, earlier);
    EACH (struct prof_buffer, buffer, earlier->buffers) {
      if (buffer->context)
        g_hash_table_insert(open, GSIZE_TO_POINTER(buffer->serial), buffer);
      else
        g_hash_table_remove(open, GSIZE_TO_POINTER(buffer->serial));
    }
    if (earlier == snapshot)
      break;
  }
  GHashTableIter buffers;
  g_hash_table_iter_init(&buffers, open);
  for (void *buffer; g_hash_table_iter_next(&buffers, NULL, &buffer);)
    g_array_append_vals(memory.buffers, buffer, 1);
  g_array_sort(memory.buffers, compare_serials);
  return memory;
}

struct live_memory live_memory_at_peak(const struct profile *profile, enum prof_space space) {
  struct live_memory memory = live_memory_new(profile);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space == space)
      memory.live[context->id] =
          (struct amount){context->totals.bytes_at_peak, context->totals.blocks_at_peak};
  EACH (struct prof_buffer, buffer, profile->peaks[space].buffers) {
    g_array_append_val(memory.buffers, *buffer);
    if (profile_context(profile, buffer->context)->space != space) {
      memory.live[buffer->context].bytes += buffer->bytes;
      memory.live[buffer->context].blocks++;
    }
  }
  g_array_sort(memory.buffers, compare_serials);
  return memory;
}

void live_memory_clear(struct live_memory *memory) {
  g_free(memory->live);
  g_array_unref(memory->buffers);
}

static struct pool_use *pool_named(GArray *pools, const char *name) {
  EACH (struct pool_use, pool, pools)
    if (pool->name == name)
      return pool;
  g_array_append_vals(pools, &(struct pool_use){.name = name}, 1);
  return LAST(struct pool_use, pools);
}

void amount_add(struct amount *sum, struct amount more) {
  sum->bytes += more.bytes;
  sum->blocks += more.blocks;
}

GArray *pools_at(const struct profile *profile, const struct live_memory *memory) {
  GArray *pools = NEW_ARRAY(struct pool_use);
  EACH_POINTER (struct context, context, profile->contexts) {
    struct amount live = memory->live[context->id];
    if (live.blocks && context->space == PROF_POOL)
      amount_add(&pool_named(pools, context->pool)->in_use, live);
    if (live.blocks && context->backs_pool)
      amount_add(&pool_named(pools, context->backs_pool)->reserved, live);
  }
  return pools;
}

static void note_parents(struct profile *profile, const GArray *buffers, GHashTable *owners) {
  EACH (struct prof_buffer, buffer, buffers)
    if (buffer->context)
      g_hash_table_insert(owners, GSIZE_TO_POINTER(buffer->serial),
                          profile_context(profile, buffer->context));
  EACH (struct prof_buffer, buffer, buffers) {
    struct context *parent = g_hash_table_lookup(owners, GSIZE_TO_POINTER(buffer->parent));
    if (buffer->context && parent)
      parent->backs_pool = profile_context(profile, buffer->context)->pool;
  }
}

void find_pool_backing(struct profile *profile) {
  g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
  EACH (struct snapshot, snapshot, profile->snapshots)
    note_parents(profile, snapshot->buffers, owners);
  for (int space = 0; space < PROF_SPACES; space++)
    note_parents(profile, profile->peaks[space].buffers, owners);
}
