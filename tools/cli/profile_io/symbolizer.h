// Turns addresses into source frames with llvm-symbolizer, in one batch per module.
// What it has learnt serves all later profiles, so a thousand ranks cost as much as one.
#pragma once

#include "format/schema.h"
#include "model/frame.h"

#include <glib.h>

struct symbolizer_options {
  char **binaries;   // Stand-ins for modules that were rebuilt or moved. May be NULL.
  char **debug_dirs; // Where to look for split debug information. May be NULL.
  gboolean disabled; // Frames are module and offset only, and no binary is opened.
  bool
      skips_system; // The same for system libraries alone, whose debug information is slow to load.
};

struct symbolizer;
struct module;

struct symbolizer *symbolizer_new(const struct symbolizer_options *options);
void symbolizer_free(struct symbolizer *symbolizer);

// `path` is "" for code in no module.
struct module *symbolizer_module(struct symbolizer *symbolizer, const char *path,
                                 const char *build_id, const struct prof_module *record);

// Returns the frames at an address, inlined ones first. They are filled in by symbolizer_run.
const struct stack *module_request(struct module *module, uint64_t offset);

// The same for a frame of device code, which has its names. It takes its module, and the folders of
// system headers, from the host's code at `offset`.
const struct stack *module_request_named(struct module *module, uint64_t offset,
                                         const struct frame *frame);

// Fails only if one of the user's binaries was rebuilt; for other trouble it warns and goes on.
// `needs_all` overrides `skips_system`.
bool symbolizer_run(struct symbolizer *symbolizer, bool needs_all, GError **error);
