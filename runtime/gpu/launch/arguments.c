// Reads a launch's arguments, and makes those of a clone.
#include "gpu/launch/arguments.h"

#include "base/internal_alloc.h"

#include <string.h>

#define EXTRA_BUFFER ((void *)1)
#define EXTRA_BUFFER_BYTES ((void *)2)
#define EXTRA_END ((void *)3)

void arguments_name_buffer(void *extra[5], const void *packed, const size_t *bytes) {
  void *list[] = {EXTRA_BUFFER, (void *)packed, EXTRA_BUFFER_BYTES, (void *)bytes, EXTRA_END};
  memcpy(extra, list, sizeof list);
}

const void *arguments_named_buffer(void *const *extra, size_t *bytes) {
  if (!extra || extra[0] != EXTRA_BUFFER || extra[2] != EXTRA_BUFFER_BYTES || !extra[3])
    return NULL;
  *bytes = *(const size_t *)extra[3];
  return extra[1];
}

bool arguments_are_whole(struct arguments given, const struct plan *plan) {
  if (given.pointers || !plan->header.argument_count)
    return !given.pointers || !given.extra;
  size_t bytes;
  return arguments_named_buffer(given.extra, &bytes) && bytes >= plan_argument_bytes(plan);
}

const char *argument_at(struct arguments given, const struct plan *plan, uint32_t index) {
  return given.pointers ? given.pointers[index]
                        : (char *)given.extra[1] + plan->arguments[index].offset;
}

struct clone_arguments *arguments_add_slot(struct arguments given, const struct plan *plan,
                                           void *slot, struct arguments *changed) {
  bool is_packed = !given.pointers && given.extra;
  size_t words = is_packed ? round_up(plan_argument_bytes(plan), WORD_BYTES) / WORD_BYTES
                           : plan->header.argument_count;
  size_t bytes = sizeof(struct clone_arguments) + (words + 1) * WORD_BYTES;
  struct clone_arguments *made = internal_alloc(bytes);
  if (!made)
    return NULL;
  *made = (struct clone_arguments){bytes, slot, .packed_bytes = (words + 1) * WORD_BYTES};
  if (words && is_packed)
    memcpy(made->words, given.extra[1], plan_argument_bytes(plan));
  else if (words && given.pointers)
    memcpy(made->words, given.pointers, words * WORD_BYTES);
  made->words[words] = is_packed ? slot : (void *)&made->slot;
  arguments_name_buffer(made->extra, made->words, &made->packed_bytes);
  *changed = (struct arguments){is_packed ? NULL : made->words, is_packed ? made->extra : NULL};
  return made;
}

void arguments_release(struct clone_arguments *made) {
  if (made)
    internal_free(made, made->allocated_bytes);
}
