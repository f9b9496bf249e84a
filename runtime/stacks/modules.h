// The executable and the libraries that stacks pass through, those since unloaded too.
#pragma once

#include "format/schema.h"
#include "stacks/unwind.h"

enum { MAX_BUILD_ID_BYTES = 64 };

struct module {
  uint64_t id;
  uintptr_t load_bias;
  const char *path;
  uint64_t identity; // The same in every run of the same binary.
  bool is_loaded;
  uint64_t code_start, code_end; // Of its first executable segment, without the load bias.
  size_t build_id_bytes;
  uint8_t build_id[MAX_BUILD_ID_BYTES];
};

// Turns return addresses into frames, without the runtime's own, and returns how many. Adds the
// modules that are new to the profile. `*identity` gets a hash that is the same in every run.
size_t modules_resolve(const struct stack *stack, struct prof_frame *frames, uint64_t *identity);

// Ids count from 1. NULL for 0, and past the last.
const struct module *module_by_id(uint64_t id);

// Call it after dlclose. Returns true if a module that some stack passed through is gone.
bool modules_check_unloaded(void);

bool is_loader_address(uintptr_t address);

// Tells loaded modules apart. 0 for an address in none.
uintptr_t module_key(uintptr_t address);
