// Which code accessed a context's blocks, at which offsets, and what type they hold.
#pragma once

#include "format/schema_sites.h"
#include "model/frame.h"
#include "support/arrays.h"

enum side { SIDE_HOST, SIDE_DEVICE, SIDES };
extern const char *const side_names[SIDES];

// One place in the source. Its `counts.site` means nothing here.
struct access_site {
  const struct stack *stack; // Interned. It has only inlined frames, and none if it is not known.
  struct prof_site_counts counts;
};

struct shared_line {
  uint64_t handovers;
  struct {
    const struct stack *stack;
    uint64_t offset, bytes;
  } writes[2];
};

struct accesses {
  GArray *sites[SIDES];   // struct access_site; each place once, in the order of the source.
  GArray *offsets[SIDES]; // struct prof_offset_counts; each period, offset and size once.
  GArray *shared_lines;
};

struct accesses *accesses_new(void);
void accesses_free(struct accesses *accesses);
// Call it after appending rows.
void accesses_compact(struct accesses *accesses);
void compact_offsets(GArray *offsets);
void accesses_add(struct accesses *sum, const struct accesses *more);

struct prof_site_counts sum_of_sites(const GArray *sites);
// Whether neighbouring lanes were the same distance apart in every wave.
bool has_one_stride(const struct prof_site_counts *counts, uint64_t *stride_bytes);

// As intern_stack. It also notes which functions are no accessors.
const struct stack *intern_site_stack(const struct stack *stack);

// The frame at which to show an access: the user's innermost, but for an inlined accessor its
// caller. NULL if the stack is empty.
const struct frame *access_frame(const struct stack *stack);

struct field {
  const char *name, *type; // Interned.
  uint64_t offset, bytes;
};

// A block has `header_bytes`, and then elements. If the type is open, it has one element, whose last
// field goes on to the block's end.
struct element_type {
  const char *name;
  uint64_t bytes, header_bytes;
  bool is_open;
  GArray *fields; // struct field, the leaves. A type that is no struct has none.
};
enum { MAX_ELEMENT_BYTES = 1 << 20 };

// Types are counted references; take another with g_rc_box_acquire.
struct element_type *element_type_new(struct element_type model);
void element_type_release(struct element_type *type);
// False if either is NULL.
bool is_same_type(const struct element_type *a, const struct element_type *b);
