// `export --format memprof-raw`: the host's heap as the raw profile of LLVM's MemProf.
#include "format/memprof_raw.h"
#include "export/export.h"
#include "profile_io/binary.h"
#include "support/message.h"

struct gathered {
  GArray *segments, *contexts, *addresses;
  GHashTable *biases; // By the module's interned path; 0 for one whose file is not at hand.
};

// A sum of processes has no one address for a module, so each gets a spare one.
static uint64_t bias_of(struct gathered *all, const char *module) {
  void *known;
  if (g_hash_table_lookup_extended(all->biases, module, NULL, &known))
    return (uintptr_t)known;
  struct raw_segment segment;
  uint64_t bias = 0;
  if (binary_code_segment(module, &segment)) {
    bias = raw_spare_bias(all->segments->len + 1);
    segment.load_bias = bias;
    segment.start += bias;
    segment.end += bias;
    g_array_append_val(all->segments, segment);
  }
  g_hash_table_insert(all->biases, (char *)module, (void *)(uintptr_t)bias);
  return bias;
}

static void add_context(struct gathered *all, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  const GArray *offsets =
      has_host_detail(context) && context->accesses ? context->accesses->offsets[SIDE_HOST] : NULL;
  struct raw_context raw = {context->id,
                            totals->mib,
                            totals->first_alloc_ms,
                            totals->last_free_ms,
                            {offsets ? (void *)offsets->data : NULL, offsets ? offsets->len : 0},
                            all->addresses->len,
                            0};
  for (size_t i = 1; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    uint64_t bias = frame->inlined ? 0 : bias_of(all, frame->module);
    if (bias)
      g_array_append_vals(all->addresses, &(uint64_t){bias + frame->offset}, 1);
  }
  raw.addresses = all->addresses->len - raw.first_address;
  g_array_append_val(all->contexts, raw);
}

static void put(const void *data, size_t bytes, void *out) {
  fwrite(data, 1, bytes, out);
}

static void write_raw(const struct profile *profile, FILE *out) {
  if (!profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    fail("the profile has no access counts, so LLVM would take every block for unused; build the "
         "program with -fgpu-memprof and run it again");
  g_autoptr(GArray) segments = NEW_ARRAY(struct raw_segment),
                    contexts = NEW_ARRAY(struct raw_context), addresses = NEW_ARRAY(uint64_t);
  g_autoptr(GHashTable) biases = g_hash_table_new(NULL, NULL);
  struct gathered all = {segments, contexts, addresses, biases};
  EACH_POINTER (const struct context, context, profile->contexts)
    if (context->space == PROF_HOST && context->totals.mib.blocks && has_host_accesses(context))
      add_context(&all, context);
  if (contexts->len && !segments->len)
    fail(
        "a raw profile needs the binaries that ran; name the processes' own profiles and no merged "
        "one, leave out --no-symbolize, and pass --binary for a program that has moved");
  struct raw_profile raw = {(const void *)segments->data, (const void *)contexts->data,
                            segments->len, contexts->len, (const void *)addresses->data};
  raw_profile_write(&raw, put, out);
}

const struct exporter memprof_raw_exporter = {
    .name = "memprof-raw",
    .description = "MemProf's raw profile, for llvm-profdata merge",
    .write = write_raw,
    .is_binary = true,
};
