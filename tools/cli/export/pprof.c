// Exports contexts as pprof's gzipped protocol buffer, whose messages are in pprof.proto.
//
// Protocol buffers that are written one after another read as one, with their lists joined. So each
// sample and each location is written as a small Profile, and the whole is never in memory.
#include "analysis/leaks.h"
#include "analysis/lines.h"
#include "export/export.h"
#include "support/numbering.h"
#include "support/output.h"

#include "pprof.pb-c.h"

#include <unistd.h>
#include <zlib.h>

enum { ONLY_MAPPING = 1 };

enum column {
  ALLOCS,
  ALLOCATED,
  LIVE_BLOCKS,
  LIVE_BYTES,
  PEAK_BYTES,
  LOST_BYTES,
  ACCESSES,
  LINE_ACCESSES, // These two have the stack of the access, and not that of the allocation.
  LINE_BYTES,
  COLUMNS
};
static const struct {
  const char *name, *unit;
} columns[COLUMNS] = {
    {"alloc_objects", "count"}, {"alloc_space", "bytes"},   {"inuse_objects", "count"},
    {"inuse_space", "bytes"},   {"peak_space", "bytes"},    {"lost_space", "bytes"},
    {"accesses", "count"},      {"line_accesses", "count"}, {"line_bytes", "bytes"},
};

struct encoder {
  gzFile out;
  struct numbering strings, locations;
  enum column measured[COLUMNS];
  size_t measured_count;
};

static void write_part(struct encoder *encoder, const Pprof__Profile *part) {
  g_autofree uint8_t *bytes = g_malloc(pprof__profile__get_packed_size(part));
  size_t size = pprof__profile__pack(part, bytes);
  if (gzfwrite(bytes, 1, size, encoder->out) < size)
    output_fail();
}

static unsigned string_index(struct encoder *encoder, const char *text) {
  return number_of(&encoder->strings, intern(text)) - 1;
}

static void choose_columns(struct encoder *encoder, const struct profile *profile) {
  for (enum column column = 0; column < LOST_BYTES; column++)
    encoder->measured[encoder->measured_count++] = column;
  if (has_leak_scan(profile))
    encoder->measured[encoder->measured_count++] = LOST_BYTES;
  if (profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    encoder->measured[encoder->measured_count++] = ACCESSES;
  EACH_POINTER (struct context, context, profile->contexts) {
    if (context->accesses) {
      encoder->measured[encoder->measured_count++] = LINE_ACCESSES;
      encoder->measured[encoder->measured_count++] = LINE_BYTES;
      break;
    }
  }
}

static void write_column(struct encoder *encoder, enum column id) {
  Pprof__Column column = PPROF__COLUMN__INIT;
  column.name_string = string_index(encoder, columns[id].name);
  column.unit_string = string_index(encoder, columns[id].unit);
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_columns = 1;
  part.columns = (Pprof__Column *[]){&column};
  write_part(encoder, &part);
}

// The mapping tells pprof that it need not look for binaries.
static void write_header(struct encoder *encoder, const struct profile *profile) {
  const struct process *process = profile_process(profile, 0);
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = ONLY_MAPPING;
  mapping.file_string = string_index(encoder, process->executable);
  mapping.has_functions = true;
  mapping.has_files = true;
  mapping.has_lines = true;
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_mappings = 1;
  part.mappings = (Pprof__Mapping *[]){&mapping};
  part.start_unix_ns = process->figures.start_unix_ns;
  part.duration_ns = profile_duration_ns(profile);
  part.default_column_string = string_index(encoder, columns[PEAK_BYTES].name);
  write_part(encoder, &part);
}

static Pprof__Label label_of(struct encoder *encoder, const char *key, const char *value) {
  Pprof__Label label = PPROF__LABEL__INIT;
  label.key_string = string_index(encoder, key);
  label.value_string = string_index(encoder, value);
  return label;
}

static void write_sample(struct encoder *encoder, const uint64_t figures[COLUMNS],
                         struct stack stack, Pprof__Label **labels, size_t label_count) {
  uint64_t values[COLUMNS];
  g_autofree uint64_t *location_ids = g_new(uint64_t, stack.depth);
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.values = values;
  sample.location_ids = location_ids;
  for (size_t i = 0; i < encoder->measured_count; i++)
    values[sample.n_values++] = figures[encoder->measured[i]];
  for (size_t i = 0; i < stack.depth; i++)
    location_ids[sample.n_location_ids++] = number_of(&encoder->locations, stack.frames[i]->place);
  sample.n_labels = label_count;
  sample.labels = labels;
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_samples = 1;
  part.samples = (Pprof__Sample *[]){&sample};
  write_part(encoder, &part);
}

static void write_allocations(struct encoder *encoder, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  const uint64_t figures[COLUMNS] = {
      totals->allocs,        totals->bytes_allocated, totals->live_blocks,      totals->live_bytes,
      totals->bytes_at_peak, lost_bytes(context),     context_accesses(context)};
  struct stack stack = context->stack;
  Pprof__Label space = label_of(encoder, "space", space_names[context->space]);
  Pprof__Label allocator = label_of(encoder, "allocator", stack.frames[0]->function->brief);
  Pprof__Label label = label_of(encoder, "label", context->label ? context->label : "");
  // The allocating function is a label and not a frame, unless the stack has nothing else.
  if (stack.depth > 1)
    stack = (struct stack){stack.frames + 1, stack.depth - 1};
  write_sample(encoder, figures, stack, (Pprof__Label *[]){&space, &allocator, &label},
               context->label ? 3 : 2);
}

// A stack starts at the frame where the access is shown, so that pprof's listings have it there.
static void write_accesses(struct encoder *encoder, const struct context *context, enum side side) {
  g_autofree char *text = context_text(context, 0);
  Pprof__Label space = label_of(encoder, "space", space_names[context->space]);
  Pprof__Label allocation = label_of(encoder, "allocation", text);
  Pprof__Label side_label = label_of(encoder, "side", side_names[side]);
  EACH (struct access_site, site, context->accesses->sites[side]) {
    const uint64_t figures[COLUMNS] = {[LINE_ACCESSES] = site->counts.accesses,
                                       [LINE_BYTES] = traffic_bytes(&site->counts.traffic)};
    struct stack stack = *site->stack;
    while (stack.depth && stack.frames[0] != access_frame(site->stack))
      stack = (struct stack){stack.frames + 1, stack.depth - 1};
    write_sample(encoder, figures, stack, (Pprof__Label *[]){&space, &allocation, &side_label}, 3);
  }
}

static void write_context(struct encoder *encoder, const struct context *context) {
  write_allocations(encoder, context);
  for (int side = 0; side < SIDES; side++)
    if (context->accesses && has_sites(context, side))
      write_accesses(encoder, context, side);
}

// Each location gets a function of its own; pprof joins those that have the same name and file.
static void write_location(struct encoder *encoder, const struct frame *frame, unsigned id) {
  g_autofree char *name = frame_function_text(frame);
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = id;
  function.name_string = string_index(encoder, name);
  function.file_string = string_index(encoder, frame->file);
  Pprof__Line line = PPROF__LINE__INIT;
  line.function_id = id;
  line.number = frame->line;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = id;
  location.mapping_id = ONLY_MAPPING;
  location.n_lines = 1;
  location.lines = (Pprof__Line *[]){&line};
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_functions = 1;
  part.functions = (Pprof__Function *[]){&function};
  part.n_locations = 1;
  part.locations = (Pprof__Location *[]){&location};
  write_part(encoder, &part);
}

static void write_strings(struct encoder *encoder) {
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_strings = encoder->strings.items->len;
  part.strings = (char **)encoder->strings.items->pdata;
  write_part(encoder, &part);
}

static void write_pprof(const struct profile *profile, FILE *out) {
  enum prof_space space = export_space(PROF_SPACES);
  struct encoder encoder = {.out = gzdopen(dup(fileno(out)), "w1"),
                            .strings = numbering_new(),
                            .locations = numbering_new()};
  if (!encoder.out)
    output_fail();
  string_index(&encoder, ""); // The format wants it first.
  choose_columns(&encoder, profile);
  for (size_t i = 0; i < encoder.measured_count; i++)
    write_column(&encoder, encoder.measured[i]);
  write_header(&encoder, profile);
  EACH_POINTER (struct context, context, profile->contexts)
    if (space == PROF_SPACES ? context->space != PROF_POOL : context->space == space)
      write_context(&encoder, context);
  for (unsigned i = 0; i < encoder.locations.items->len; i++)
    write_location(&encoder, encoder.locations.items->pdata[i], i + 1);
  write_strings(&encoder);
  if (gzclose(encoder.out) != Z_OK)
    output_fail();
  numbering_clear(&encoder.strings);
  numbering_clear(&encoder.locations);
}

const struct exporter pprof_exporter = {.name = "pprof",
                                        .description = "call stacks, for pprof",
                                        .write = write_pprof,
                                        .is_binary = true};
