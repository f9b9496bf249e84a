// Finds the roots of the leak scan in /proc/self/maps.
#include "leaks/roots.h"

#include "base/address_space.h"
#include "base/file_io.h"
#include "base/os.h"
#include "base/prefix.h"
#include "base/proc_maps.h"
#include "heap/live_blocks.h"
#include "stacks/driver_memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  PAGE_BATCH = 512,

  // Anything larger is a driver's reserve of device memory, not its tables.
  MAX_DRIVER_ROOT_BYTES = 256 << 20,
};

struct mapping {
  uintptr_t start, end;
  bool may_be_stack; // The first stack, or one above a guard page.
};

static struct array mappings;
static int pagemap = -1;

static bool is_device_file(const char *path) {
  return starts_with(path, "/dev/") && !starts_with(path, "/dev/zero") &&
         !starts_with(path, "/dev/shm/");
}

struct mapping_reader {
  uintptr_t guard_end; // Of the mapping before, if that may be a stack's guard.
  bool is_out_of_memory;
};

static void add_if_writable(const struct proc_mapping *found, void *data) {
  struct mapping_reader *reader = data;
  bool may_be_stack = found->start == reader->guard_end || strcmp(found->name, "[stack]") == 0;
  bool is_guard = starts_with(found->permissions, "---") && found->name[0] != '/';
  reader->guard_end = is_guard ? found->end : 0;
  if (!starts_with(found->permissions, "rw") || is_device_file(found->name))
    return;
  struct mapping *mapping = array_grow(&mappings, sizeof *mapping, 1);
  if (mapping)
    *mapping = (struct mapping){found->start, found->end, may_be_stack};
  else
    reader->is_out_of_memory = true;
}

bool roots_open(void) {
  struct mapping_reader reader = {0};
  bool is_read = proc_maps_visit(add_if_writable, &reader);
  pagemap = open_file("/proc/self/pagemap", O_RDONLY);
  return is_read && !reader.is_out_of_memory;
}

void roots_close(void) {
  array_release(&mappings);
  if (pagemap >= 0)
    close_file(pagemap);
}

// A page that is neither present nor swapped was never written; reading it would only cost time.
static void scan_used_pages(uintptr_t start, uintptr_t end, bool made_by_driver,
                            words_visitor visit) {
  const uint64_t present = UINT64_C(1) << 63, swapped = UINT64_C(1) << 62;
  uint64_t entries[PAGE_BATCH];
  start = round_up(start, WORD_BYTES);
  while (start + WORD_BYTES <= end) {
    uintptr_t first = start / PAGE_BYTES;
    size_t count = min_u64((end - 1) / PAGE_BYTES - first + 1, PAGE_BATCH);
    bool is_known = syscall(SYS_pread64, pagemap, entries, count * WORD_BYTES,
                            first * WORD_BYTES) == (long)(count * WORD_BYTES);
    for (size_t i = 0; i < count; i++) {
      uintptr_t stop = min_u64((first + i + 1) * PAGE_BYTES, end);
      uint64_t entry = is_known ? entries[i] : swapped; // A guard region looks swapped too.
      if ((entry & present) || ((entry & swapped) && page_is_readable(start)))
        visit((const uintptr_t *)start, (stop - start) / WORD_BYTES, made_by_driver);
      start = stop;
    }
  }
}

static const struct mapping *first_ending_after(uintptr_t address) {
  const struct mapping *low = mappings.items;
  for (size_t count = mappings.count; count;) {
    size_t half = count / 2;
    bool is_before = low[half].end <= address;
    low += is_before ? half + 1 : 0;
    count = is_before ? count - half - 1 : half;
  }
  return low;
}

static const struct mapping *mappings_end(void) {
  return (const struct mapping *)mappings.items + mappings.count;
}

void roots_scan_range(uintptr_t start, uintptr_t end, bool made_by_driver, words_visitor visit) {
  for (const struct mapping *mapping = first_ending_after(start);
       mapping < mappings_end() && mapping->start < end; mapping++)
    scan_used_pages(max_u64(start, mapping->start), min_u64(end, mapping->end), made_by_driver,
                    visit);
}

bool roots_in_one_mapping(uintptr_t start, uintptr_t end) {
  const struct mapping *mapping = first_ending_after(start);
  return mapping < mappings_end() && mapping->start <= start && end <= mapping->end;
}

static bool is_runtime_memory(uintptr_t address, uintptr_t *end) {
  if (address >= ZONE_INTERNAL && address < ZONE_END)
    return true;
  struct dl_find_object object;
  if (!is_runtime_address(address) || _dl_find_object((void *)address, &object) != 0)
    return false;
  *end = min_u64(*end, round_up((uintptr_t)object.dlfo_map_end, PAGE_BYTES));
  return true;
}

static void scan_by_owner(uintptr_t start, uintptr_t limit, words_visitor visit) {
  for (uintptr_t end; start < limit; start = end) {
    end = limit;
    if (is_runtime_memory(start, &end))
      continue;
    bool made_by_driver = is_driver_memory(start, &end);
    if (!made_by_driver || end - start <= MAX_DRIVER_ROOT_BYTES)
      scan_used_pages(start, end, made_by_driver, visit);
  }
}

// libc puts a thread's control block, which starts with pointers to itself, at its stack's top.
static uintptr_t thread_block_in(const struct mapping *mapping) {
  if (!mapping->may_be_stack || !page_is_readable(mapping->end - 1))
    return 0;
  for (uintptr_t at = mapping->end - PAGE_BYTES; at < mapping->end; at += CONTROL_BLOCK_ALIGN)
    if (arch_is_control_block(at))
      return at;
  return 0;
}

static bool is_on_own_stack(const struct thread_roots *thread) {
  const struct mapping *mapping = first_ending_after(thread->stack_pointer);
  return mapping < mappings_end() && mapping->start <= thread->stack_pointer &&
         (mapping == first_ending_after((uintptr_t)__libc_stack_end) || thread_block_in(mapping));
}

void roots_scan(const struct thread_roots *threads, size_t thread_count, words_visitor visit) {
  bool knows_all_stacks = true;
  for (size_t i = 0; i < thread_count; i++) {
    uintptr_t end = threads[i].stack_pointer + 1;
    visit(threads[i].registers, threads[i].register_count,
          is_driver_memory(threads[i].stack_pointer, &end));
    // A thread on a fiber has left its own stack looking like that of a thread that has ended.
    knows_all_stacks &= is_on_own_stack(&threads[i]);
  }
  for (const struct mapping *mapping = mappings.items; mapping < mappings_end(); mapping++) {
    // Of a stack, only the part from the stack pointer up is live. If its thread has ended, only
    // the control block is.
    uintptr_t start = mapping->end;
    for (size_t i = 0; i < thread_count; i++)
      if (threads[i].stack_pointer - mapping->start < mapping->end - mapping->start)
        start = min_u64(start, threads[i].stack_pointer - RED_ZONE_BYTES);

    if (start == mapping->end && knows_all_stacks)
      start = thread_block_in(mapping);
    if (start == mapping->end || !mapping->may_be_stack)
      start = 0;
    scan_by_owner(max_u64(start, mapping->start), mapping->end, visit);
  }
}

void roots_scan_inherited(words_visitor visit) {
  for (const struct mapping *mapping = mappings.items; mapping < mappings_end(); mapping++)
    if (heap_is_inherited(mapping->start))
      scan_used_pages(mapping->start, mapping->end, false, visit);
}
