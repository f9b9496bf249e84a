// Reads a launch's arguments, and makes those of a clone.
#pragma once

#include "gpu/counters/plan.h"

// As the APIs take them: a pointer to each argument, or a list that names a buffer with all.
struct arguments {
  void **pointers;
  void **extra;
};

// What a clone's arguments point to.
struct clone_arguments {
  size_t allocated_bytes;
  void *slot;
  size_t packed_bytes;
  void *extra[5];
  void *words[];
};

// The list for `extra`.
void arguments_name_buffer(void *extra[5], const void *packed, const size_t *bytes);
// The buffer that such a list names, or NULL.
const void *arguments_named_buffer(void *const *extra, size_t *bytes);

// Where an argument is on the host. The arguments must be whole.
bool arguments_are_whole(struct arguments given, const struct plan *plan);
const char *argument_at(struct arguments given, const struct plan *plan, uint32_t index);

// NULL if there is no memory. `*changed` gets the arguments with the slot's address as the last.
struct clone_arguments *arguments_add_slot(struct arguments given, const struct plan *plan,
                                           void *slot, struct arguments *changed);
void arguments_release(struct clone_arguments *made);
