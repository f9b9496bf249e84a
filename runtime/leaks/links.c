// Sums the links between lost blocks by context.
#include "leaks/links.h"

#include "profile/record_queue.h"

static struct array rows;
static struct hash_table numbers; // Of rows, counted from 1.

bool leak_links_add(const struct live_block *block, uint64_t parent, uint64_t leader) {
  uint64_t context = block->context->id;
  uint64_t key = hash_step(hash_step(hash_step(0, context), parent), leader) | 1;
  size_t number = (uintptr_t)hash_table_get(&numbers, key);
  if (!number) {
    number = rows.count + 1;
    if (!array_grow(&rows, sizeof(struct prof_leak_link), 1) ||
        !hash_table_put(&numbers, key, (void *)number))
      return false;
  }
  struct prof_leak_link *row = (struct prof_leak_link *)rows.items + number - 1;
  *row =
      (struct prof_leak_link){context, parent, leader, row->blocks + 1, row->bytes + block->bytes};
  return true;
}

void leak_links_write(void) {
  if (rows.count)
    profile_add(&(struct prof_record){PROF_LEAK_LINKS,
                                      PROF_ROWS((struct prof_leak_link *)rows.items, rows.count)});
}

void leak_links_clear(void) {
  array_release(&rows);
  hash_table_release(&numbers);
}
