// Writes LLVM's indexed profile with nothing in it but a MemProf section of version 2, which clang
// 19 to 22 all read. (llvm-profdata makes one from YAML only from version 20 on.)
#include "export/pgo.h"

// One entry of an on-disk hash table, whose hash is its key.
struct entry {
  uint64_t key;
  GByteArray *data;
};

// The format is little-endian, as every machine that we run on.
static void put(GByteArray *bytes, uint64_t value, size_t size) {
  g_byte_array_append(bytes, (const uint8_t *)&value, size);
}

static void put_words(GByteArray *bytes, const uint64_t *words, size_t count) {
  g_byte_array_append(bytes, (const uint8_t *)words, count * sizeof *words);
}

static void set_word(GByteArray *bytes, size_t offset, uint64_t value) {
  memcpy(bytes->data + offset, &value, sizeof value);
}

static void free_entry(void *entry) {
  g_byte_array_unref(((struct entry *)entry)->data);
  g_free(entry);
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, free_entry, NULL);
}

// Returns the entry's data to fill in, or NULL if the key is there already.
static GByteArray *add_entry(GHashTable *table, uint64_t key) {
  if (g_hash_table_contains(table, &key))
    return NULL;
  struct entry *entry = g_new(struct entry, 1);
  *entry = (struct entry){key, g_byte_array_new()};
  g_hash_table_add(table, entry);
  return entry->data;
}

static int compare_buckets(const void *left, const void *right, void *mask) {
  uint64_t a = ((const struct entry *)left)->key, b = ((const struct entry *)right)->key;
  uint64_t bits = *(uint64_t *)mask;
  return (a & bits) != (b & bits) ? COMPARE(a & bits, b & bits) : COMPARE(a, b);
}

// Writes the entries, and then the buckets, whose offset it returns.
static uint64_t put_table(GByteArray *file, GHashTable *table, bool has_key_lengths) {
  uint64_t count = g_hash_table_size(table), bucket_count = 1ull << g_bit_storage(count);
  uint64_t mask = bucket_count - 1;
  g_autofree uint64_t *buckets = g_new0(uint64_t, bucket_count);
  g_autoptr(GList) entries =
      g_list_sort_with_data(g_hash_table_get_keys(table), compare_buckets, &mask);
  for (const GList *link = entries; link; link = link->next) {
    const struct entry *entry = link->data;
    if (!buckets[entry->key & mask]) {
      buckets[entry->key & mask] = file->len;
      uint16_t length = 0;
      for (const GList *peer = link;
           peer && !((((struct entry *)peer->data)->key ^ entry->key) & mask); peer = peer->next)
        length++;
      put(file, length, sizeof length);
    }
    put_words(file, (uint64_t[]){entry->key, sizeof entry->key}, has_key_lengths ? 2 : 1);
    put_words(file, (uint64_t[]){entry->data->len, entry->key}, 2);
    g_byte_array_append(file, entry->data->data, entry->data->len);
  }
  put(file, 0, -file->len % sizeof(uint64_t));
  uint64_t offset = file->len;
  put_words(file, (uint64_t[]){bucket_count, count}, 2);
  put_words(file, buckets, bucket_count);
  return offset;
}

struct tables {
  GHashTable *records, *frames, *stacks;
};

static void put_stack(GByteArray *record, struct hint_stack stack, const struct tables *tables) {
  uint64_t id = hint_stack_id(stack);
  put_words(record, &id, 1);
  GByteArray *ids = add_entry(tables->stacks, id);
  for (const struct hint_frame *frame = stack.frames; ids && frame < stack.frames + stack.depth;
       frame++) {
    id = hint_stack_id((struct hint_stack){frame, 1});
    put_words(ids, &id, 1);
    GByteArray *data = add_entry(tables->frames, id);
    if (!data)
      continue;
    put(data, frame->guid, sizeof frame->guid);
    put(data, frame->line_offset, sizeof frame->line_offset);
    put(data, frame->column, sizeof frame->column);
    put(data, frame->inlined, 1);
  }
}

static void add_record(const struct hint_record *record, const struct tables *tables) {
  GByteArray *data = add_entry(tables->records, record->frame->guid);
  put(data, record->sites->len, sizeof(uint64_t));
  EACH (struct hint_site, site, record->sites) {
    put_stack(data, site->stack, tables);
    put(data, site->blocks, sizeof(uint32_t));
    put_words(data, (uint64_t[]){site->bytes, site->lifetime_ms, site->density}, 3);
  }
  put(data, g_hash_table_size(record->calls), sizeof(uint64_t));
  g_autoptr(GList) calls = hint_calls(record);
  for (const GList *link = calls; link; link = link->next)
    put_stack(data, *(struct hint_stack *)link->data, tables);
}

// The header, a summary of six zeros with no cut-offs, and an empty table of counters.
static void put_start(GByteArray *file) {
  enum { VERSION = 8, COUNTERS_WORD = 4, MEMPROF_WORD, SUMMARY_FIELDS = 6 };
  const uint64_t magic = 0x8169666f72706cff, has_memprof = 1ull << 62;
  const uint64_t words[MEMPROF_WORD + 3 + SUMMARY_FIELDS] = {magic, VERSION | has_memprof,
                                                             [MEMPROF_WORD + 1] = SUMMARY_FIELDS};
  put_words(file, words, G_N_ELEMENTS(words));
  g_autoptr(GHashTable) counters = new_table();
  set_word(file, COUNTERS_WORD * sizeof(uint64_t), put_table(file, counters, true));
  set_word(file, MEMPROF_WORD * sizeof(uint64_t), file->len);
}

void write_indexed_hints(const GPtrArray *records, FILE *out) {
  enum { ALLOC_COUNT = 1, TOTAL_SIZE = 5, TOTAL_LIFETIME = 10, TOTAL_LIFETIME_ACCESS_DENSITY = 23 };
  g_autoptr(GHashTable) by_function = new_table(), frames = new_table(), stacks = new_table();
  EACH_POINTER (const struct hint_record, record, records)
    add_record(record, &(struct tables){by_function, frames, stacks});

  g_autoptr(GByteArray) file = g_byte_array_new();
  put_start(file);
  put(file, 2, sizeof(uint64_t));
  size_t offsets_at = file->len;
  uint64_t offsets[5] = {0};
  put_words(file, offsets, G_N_ELEMENTS(offsets));
  put_words(file,
            (uint64_t[]){4, ALLOC_COUNT, TOTAL_SIZE, TOTAL_LIFETIME, TOTAL_LIFETIME_ACCESS_DENSITY},
            5);
  offsets[0] = put_table(file, by_function, true);
  offsets[1] = file->len;
  offsets[2] = put_table(file, frames, true);
  offsets[3] = file->len;
  offsets[4] = put_table(file, stacks, false);
  memcpy(file->data + offsets_at, offsets, sizeof offsets);
  fwrite(file->data, 1, file->len, out);
}
