// The executable and the libraries that stacks pass through, those since unloaded too.
#pragma once

#include "format/schema.h"
#include "stacks/unwind.h"

struct module {
  uint64_t id;
  uintptr_t load_bias;
  const char *path;
  uint64_t identity; // The same in every run of the same binary.
  bool is_loaded;
};

// Turns return addresses into frames, without the runtime's own, and returns how many. Adds the
// modules that are new to the profile. `*identity` gets a hash that is the same in every run.
size_t modules_resolve(const struct stack *stack, struct prof_frame *frames, uint64_t *identity);

const struct module *module_by_id(uint64_t id);

// Call it after dlclose. Returns true if a module that some stack passed through is gone.
bool modules_check_unloaded(void);

bool is_loader_address(uintptr_t address);

// Tells loaded modules apart. 0 for an address in none.
uintptr_t module_key(uintptr_t address);
