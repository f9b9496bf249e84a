// Writes LLVM's indexed profile with nothing in it but a MemProf section of version 2, which clang
// 19 to 22 all read.
//
// LLVM's InstrProfWriter is not used because no MemProf call of it works in both 19 and 22. In 19,
// data goes in by addMemProfRecord, which 22 makes private; 22 has addMemProfData, which 19 lacks. The
// members of a record and the constructor of a site differ too.
#include "export/pgo.h"

// One entry of an on-disk hash table, whose hash is its key.
struct table_entry {
  uint64_t key;
  GByteArray *data;
};

// The format is little-endian, like every machine that we run on.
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
  g_byte_array_unref(((struct table_entry *)entry)->data);
  g_free(entry);
}

static GHashTable *new_table(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, free_entry, NULL);
}

// Returns the entry's data to fill in, or NULL if the key is there already.
static GByteArray *add_entry(GHashTable *table, uint64_t key) {
  if (g_hash_table_contains(table, &key))
    return NULL;
  struct table_entry *entry = g_new(struct table_entry, 1);
  *entry = (struct table_entry){key, g_byte_array_new()};
  g_hash_table_add(table, entry);
  return entry->data;
}

static int compare_buckets(const void *left, const void *right, void *mask) {
  uint64_t a = ((const struct table_entry *)left)->key,
           b = ((const struct table_entry *)right)->key;
  uint64_t bits = *(uint64_t *)mask;
  return (a & bits) != (b & bits) ? COMPARE(a & bits, b & bits) : COMPARE(a, b);
}

// How many entries from `first` on are in its bucket.
static uint16_t bucket_length(const GList *first, uint64_t mask) {
  uint64_t bucket = ((const struct table_entry *)first->data)->key & mask;
  uint16_t length = 0;
  for (const GList *link = first; link; link = link->next) {
    if ((((const struct table_entry *)link->data)->key & mask) != bucket)
      break;
    length++;
  }
  return length;
}

// What precedes an entry's key and data. LLVM's table of stacks has the shorter form.
typedef void entry_header_writer(GByteArray *file, const struct table_entry *entry);

static void put_hash_and_lengths(GByteArray *file, const struct table_entry *entry) {
  put_words(file, (uint64_t[]){entry->key, sizeof entry->key, entry->data->len}, 3);
}

static void put_hash_and_data_length(GByteArray *file, const struct table_entry *entry) {
  put_words(file, (uint64_t[]){entry->key, entry->data->len}, 2);
}

// Writes the entries, and then the buckets, whose offset it returns.
static uint64_t put_table(GByteArray *file, GHashTable *table, entry_header_writer *put_header) {
  uint64_t count = g_hash_table_size(table), bucket_count = 1ull << g_bit_storage(count);
  uint64_t mask = bucket_count - 1;
  g_autofree uint64_t *buckets = g_new0(uint64_t, bucket_count);
  g_autoptr(GList) entries =
      g_list_sort_with_data(g_hash_table_get_keys(table), compare_buckets, &mask);
  for (const GList *link = entries; link; link = link->next) {
    const struct table_entry *entry = link->data;
    if (!buckets[entry->key & mask]) {
      buckets[entry->key & mask] = file->len;
      put(file, bucket_length(link, mask), sizeof(uint16_t));
    }
    put_header(file, entry);
    put_words(file, &entry->key, 1);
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
  if (!ids)
    return;
  for (const struct hint_frame *frame = stack.frames; frame < stack.frames + stack.depth; frame++) {
    uint64_t frame_id = hint_stack_id((struct hint_stack){frame, 1});
    put_words(ids, &frame_id, 1);
    GByteArray *data = add_entry(tables->frames, frame_id);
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
  set_word(file, COUNTERS_WORD * sizeof(uint64_t), put_table(file, counters, put_hash_and_lengths));
  set_word(file, MEMPROF_WORD * sizeof(uint64_t), file->len);
}

void write_indexed_hints(const GPtrArray *records, FILE *out) {
  enum { MEMPROF_VERSION = 2 };
  // How many fields each site has, and then their numbers in LLVM's MIBEntryDef.inc.
  enum { ALLOC_COUNT = 1, TOTAL_SIZE = 5, TOTAL_LIFETIME = 10, TOTAL_LIFETIME_ACCESS_DENSITY = 23 };
  const uint64_t schema[] = {4, ALLOC_COUNT, TOTAL_SIZE, TOTAL_LIFETIME,
                             TOTAL_LIFETIME_ACCESS_DENSITY};
  g_autoptr(GHashTable) by_function = new_table(), frames = new_table(), stacks = new_table();
  EACH_POINTER (const struct hint_record, record, records)
    add_record(record, &(struct tables){by_function, frames, stacks});

  g_autoptr(GByteArray) file = g_byte_array_new();
  put_start(file);
  put(file, MEMPROF_VERSION, sizeof(uint64_t));
  size_t offsets_at = file->len;
  // Of the records' buckets, and of the entries and the buckets of the frames and of the stacks.
  uint64_t offsets[5] = {0};
  put_words(file, offsets, G_N_ELEMENTS(offsets));
  put_words(file, schema, G_N_ELEMENTS(schema));
  offsets[0] = put_table(file, by_function, put_hash_and_lengths);
  offsets[1] = file->len;
  offsets[2] = put_table(file, frames, put_hash_and_lengths);
  offsets[3] = file->len;
  offsets[4] = put_table(file, stacks, put_hash_and_data_length);
  memcpy(file->data + offsets_at, offsets, sizeof offsets);
  fwrite(file->data, 1, file->len, out);
}
