// Exports contexts as pprof's gzipped protocol buffer. Its messages hold only integers and
// strings and may come in any order, so they are written as they are met, with no generated code.
#include "analysis/leaks.h"
#include "export/export.h"
#include "support/message.h"
#include "support/numbering.h"

#include <string.h>
#include <zlib.h>

// Field numbers, from pprof's profile.proto.
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION
};
enum { PROFILE_STRING = 6, PROFILE_TIME_NS = 9, PROFILE_DURATION_NS, PROFILE_DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
  MAPPING_ID = 1,
  MAPPING_FILE = 5,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES,
  MAPPING_HAS_LINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_BITS = 3 };

enum column {
  ALLOCS,
  ALLOCATED,
  LIVE_BLOCKS,
  LIVE_BYTES,
  PEAK_BYTES,
  LOST_BYTES,
  ACCESSES,
  COLUMNS
};
static const char *const column_names[COLUMNS][2] = {
    {"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"},
    {"inuse_space", "bytes"},   {"peak_space", "bytes"},  {"lost_space", "bytes"},
    {"accesses", "count"},
};

struct encoder {
  GString *profile;
  struct numbering strings, places;
  bool has_column[COLUMNS];
};

static void put_varint(GString *message, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    g_string_append_c(message, (char)(value | 0x80));
  g_string_append_c(message, (char)value);
}

static void put_number(GString *message, int field, uint64_t value) {
  put_varint(message, field << WIRE_BITS | WIRE_VARINT);
  put_varint(message, value);
}

// Frees `part`.
static void put_part(GString *message, int field, GString *part) {
  put_varint(message, field << WIRE_BITS | WIRE_BYTES);
  put_varint(message, part->len);
  g_string_append_len(message, part->str, part->len);
  g_string_free(part, true);
}

static GString *number_pair(int field, uint64_t value, int other_field, uint64_t other_value) {
  GString *message = g_string_new(NULL);
  put_number(message, field, value);
  put_number(message, other_field, other_value);
  return message;
}

static unsigned string_index(struct encoder *encoder, const char *text) {
  return number_of(&encoder->strings, intern(text)) - 1;
}

static void put_sample(struct encoder *encoder, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  const uint64_t values[COLUMNS] = {
      totals->allocs,        totals->bytes_allocated, totals->live_blocks,      totals->live_bytes,
      totals->bytes_at_peak, lost_bytes(context),     context_accesses(context)};
  GString *sample = g_string_new(NULL);
  for (size_t i = context->stack.depth > 1; i < context->stack.depth; i++)
    put_number(sample, SAMPLE_LOCATION,
               number_of(&encoder->places, context->stack.frames[i]->place));
  for (int column = 0; column < COLUMNS; column++)
    if (encoder->has_column[column])
      put_number(sample, SAMPLE_VALUE, values[column]);
  const char *const labels[][2] = {{"space", space_names[context->space]},
                                   {"allocator", context->stack.frames[0]->function->brief}};
  for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
    put_part(sample, SAMPLE_LABEL,
             number_pair(LABEL_KEY, string_index(encoder, labels[i][0]), LABEL_TEXT,
                         string_index(encoder, labels[i][1])));
  put_part(encoder->profile, PROFILE_SAMPLE, sample);
}

// Each place gets a function of its own; pprof joins those that have the same name and file.
static void put_place(struct encoder *encoder, const struct frame *frame, unsigned id) {
  g_autofree char *name = frame_function_text(frame);
  GString *function = number_pair(FUNCTION_ID, id, FUNCTION_NAME, string_index(encoder, name));
  put_number(function, FUNCTION_FILE, string_index(encoder, frame->file));
  put_part(encoder->profile, PROFILE_FUNCTION, function);
  GString *location = number_pair(LOCATION_ID, id, LOCATION_MAPPING, 1);
  put_part(location, LOCATION_LINE, number_pair(LINE_FUNCTION, id, LINE_NUMBER, frame->line));
  put_part(encoder->profile, PROFILE_LOCATION, location);
}

// The mapping tells pprof that it need not look for binaries.
static void put_header(struct encoder *encoder, const struct profile *profile) {
  const struct process *process = profile_process(profile, 0);
  string_index(encoder, ""); // The format wants it first.
  for (int column = 0; column < COLUMNS; column++)
    if (encoder->has_column[column])
      put_part(encoder->profile, PROFILE_SAMPLE_TYPE,
               number_pair(TYPE_NAME, string_index(encoder, column_names[column][0]), TYPE_UNIT,
                           string_index(encoder, column_names[column][1])));
  GString *mapping =
      number_pair(MAPPING_ID, 1, MAPPING_FILE, string_index(encoder, process->executable));
  for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
    put_number(mapping, field, true);
  put_part(encoder->profile, PROFILE_MAPPING, mapping);
  put_number(encoder->profile, PROFILE_TIME_NS, process->figures.start_unix_ns);
  put_number(encoder->profile, PROFILE_DURATION_NS, profile_duration_ns(profile));
  put_number(encoder->profile, PROFILE_DEFAULT_TYPE,
             string_index(encoder, column_names[PEAK_BYTES][0]));
}

static void write_gzipped(const GString *data, FILE *out) {
  enum { GZIP_WINDOW = MAX_WBITS + 16 };
  z_stream zip = {.next_in = (Bytef *)data->str, .avail_in = data->len};
  if (deflateInit2(&zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL, 0) != Z_OK)
    fail("out of memory while compressing; export fewer profiles at once");
  for (int result = Z_OK; result == Z_OK;) {
    Bytef chunk[1 << 14];
    zip.next_out = chunk;
    zip.avail_out = sizeof chunk;
    result = deflate(&zip, Z_FINISH);
    fwrite(chunk, 1, sizeof chunk - zip.avail_out, out);
  }
  deflateEnd(&zip);
}

static void write_pprof(const struct profile *profile, FILE *out) {
  enum prof_space space = export_space(PROF_SPACES);
  g_autoptr(GString) bytes = g_string_new(NULL);
  struct encoder encoder = {
      .profile = bytes, .strings = numbering_new(), .places = numbering_new()};
  memset(encoder.has_column, true, sizeof encoder.has_column);
  encoder.has_column[LOST_BYTES] = has_leak_scan(profile);
  encoder.has_column[ACCESSES] = profile_count_measured(profile, PROF_HAS_HOST_ACCESSES);
  put_header(&encoder, profile);
  EACH_POINTER (struct context, context, profile->contexts)
    if (space == PROF_SPACES ? context->space != PROF_POOL : context->space == space)
      put_sample(&encoder, context);
  for (unsigned i = 0; i < encoder.places.items->len; i++)
    put_place(&encoder, encoder.places.items->pdata[i], i + 1);
  EACH_POINTER (const char, text, encoder.strings.items)
    put_part(bytes, PROFILE_STRING, g_string_new(text));
  write_gzipped(bytes, out);
  numbering_clear(&encoder.strings);
  numbering_clear(&encoder.places);
}

const struct exporter pprof_exporter = {.name = "pprof",
                                        .description = "call stacks, for pprof",
                                        .write = write_pprof,
                                        .is_binary = true};
