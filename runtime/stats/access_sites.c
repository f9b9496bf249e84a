// Numbers access sites and the frames of device code, and writes each to the profile once.
#include "stats/access_sites.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "base/reentrancy.h"
#include "profile/record_queue.h"
#include "stacks/modules.h"
#include "stats/context_stats.h"

static struct {
  struct lock lock;
  struct hash_table site_ids, frame_ids;
  struct stack stack; // Too large for a fiber's stack.
} numbers;
CLEAR_IN_CHILD(numbers);

static uint64_t known_id(const struct hash_table *ids, uint64_t key) {
  return (uintptr_t)hash_table_get(ids, key | 1);
}

static uint64_t new_id(struct hash_table *ids, uint64_t key) {
  uint64_t id = ids->count + 1;
  return hash_table_put(ids, key | 1, (void *)id) ? id : 0;
}

// Returns how many frames it gives: none for the runtime's own code.
static size_t resolve(uintptr_t return_address, struct prof_frame *frame) {
  uint64_t identity;
  numbers.stack.api = "";
  numbers.stack.depth = 1;
  numbers.stack.returns[0] = return_address;
  return modules_resolve(&numbers.stack, frame, &identity);
}

static uint64_t add_site(uint64_t key, const struct prof_frame *frames, size_t depth) {
  struct prof_access_site site = {new_id(&numbers.site_ids, key)};
  if (site.id)
    profile_add(
        &(struct prof_record){PROF_ACCESS_SITE, PROF_FIELDS(site), PROF_ROWS(frames, depth)});
  return site.id;
}

uint64_t access_site_on_host(uintptr_t return_address) {
  // Once a library is unloaded, the same address may be another's.
  uint64_t key = hash_step(hash_step(0, return_address), unload_count);
  guarded_lock(&numbers.lock);
  uint64_t id = known_id(&numbers.site_ids, key);
  if (!id) {
    struct prof_frame frame;
    size_t depth = resolve(return_address, &frame);
    id = add_site(key, &frame, depth);
  }
  guarded_unlock(&numbers.lock);
  return id;
}

uint64_t access_site_on_device(uint64_t key, const struct prof_frame *frames, size_t depth) {
  guarded_lock(&numbers.lock);
  uint64_t id = known_id(&numbers.site_ids, key);
  if (!id)
    id = add_site(key, frames, depth);
  guarded_unlock(&numbers.lock);
  return id;
}

uint64_t device_frame_address(struct prof_device_frame frame, const char *function,
                              const char *file, uintptr_t host_return_address) {
  uint64_t key = hash_text(hash_text(frame.inlined, function), file);
  key = hash_step(key, frame.line << 32 | frame.column);
  guarded_lock(&numbers.lock);
  frame.id = known_id(&numbers.frame_ids, key);
  if (!frame.id) {
    frame.id = new_id(&numbers.frame_ids, key);
    resolve(host_return_address, &frame.host_code);
    profile_add(
        &(struct prof_record){PROF_DEVICE_FRAME, PROF_FIELDS(frame), .strings = {function, file}});
  }
  guarded_unlock(&numbers.lock);
  return PROF_DEVICE_FRAMES + frame.id;
}
