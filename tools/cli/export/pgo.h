// A hint profile in the terms of LLVM's MemProf, and the call paths that our plugin adds to it.
#pragma once

#include "export/call_paths.h"

struct hint_frame {
  const char *function; // The linkage name, interned.
  uint64_t guid;
  uint32_t line_offset, column;
  bool inlined;
};

// The frames are innermost first, and start at the caller of operator new.
struct hint_stack {
  const struct hint_frame *frames;
  size_t depth;
};

struct hint_site {
  struct hint_stack stack;
  uint64_t blocks, bytes, lifetime_ms, density; // Each summed over the blocks.
};

// What the compiler looks up for one function.
struct hint_record {
  const struct hint_frame *frame; // Any frame in the function.
  GArray *sites;                  // struct hint_site
  GHashTable *calls; // The set of struct hint_stack that are calls on the way to a site.
};

// Equal for equal frames.
uint64_t hint_stack_id(struct hint_stack stack);
// Sorted, so that a profile's bytes depend on nothing but its content. Free the list only.
GList *hint_calls(const struct hint_record *record);

// `records` holds struct hint_record.
void write_indexed_hints(const GPtrArray *records, FILE *out);

// Whether the user's build has the very call of operator new. LLVM can hint nothing else.
bool comes_from_new(const struct context *context);

// `paths` holds struct context_path, each with a call or more. They are cut down to what is written.
void write_hint_paths(GArray *paths, FILE *out);
