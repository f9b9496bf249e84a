// Calls sanitizer_common from C. Its headers are not packaged, so its internal names and layouts
// are all here. The tests use each of them, with LLVM 19 and 22 in CI.
#include "stacks/sanitizer_common.h"

#include "base/array.h"
#include "base/log.h"
#include "base/os.h"
#include "base/prefix.h"
#include "options/options.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The leading fields of CommonFlags.
extern struct {
  bool symbolize;
  const char *external_symbolizer_path;
} common_flags __asm__("_ZN11__sanitizer21common_flags_dont_useE");

// InternalMmapVector<uptr>.
struct vector {
  uintptr_t *items;
  size_t capacity_bytes, count;
};

enum {
  REGISTERS_AVAILABLE = 1,
  // With a wide margin, the address space that these two need. Most is a stack of 2 MiB for the
  // first, and for the second a region of 1 MiB for each size that it allocates.
  STOP_THE_WORLD_BYTES = 4 << 20,
  SYMBOLIZER_BYTES = 64 << 20,
};

void set_defaults(void *flags) __asm__("_ZN11__sanitizer11CommonFlags11SetDefaultsEv");
void cache_binary_name(void) __asm__("_ZN11__sanitizer15CacheBinaryNameEv");
void *get_symbolizer(void) __asm__("_ZN11__sanitizer10Symbolizer9GetOrInitEv");
void invalidate_module_list(void *symbolizer) __asm__(
    "_ZN11__sanitizer10Symbolizer20InvalidateModuleListEv");
void __sanitizer_symbolize_pc(uintptr_t pc, const char *format, char *text, size_t bytes);
void stop_the_world(void (*work)(const void *list, void *data), void *data) __asm__(
    "_ZN11__sanitizer12StopTheWorldEPFvRKNS_20SuspendedThreadsListEPvES3_");
size_t thread_count(const void *list) __asm__(
    "_ZNK11__sanitizer25SuspendedThreadsListLinux11ThreadCountEv");
uint64_t
thread_id(const void *list,
          size_t index) __asm__("_ZNK11__sanitizer25SuspendedThreadsListLinux11GetThreadIDEm");
int thread_registers(
    const void *list, size_t index, struct vector *registers,
    uintptr_t *sp) __asm__("_ZNK11__sanitizer25SuspendedThreadsListLinux17GetRegistersAndSPEmPNS_"
                           "18InternalMmapVectorImEEPm");

// These two replace sanitizer_common's own, which CMakeLists.txt makes weak.
void *map_or_die(size_t bytes, const char *purpose,
                 bool is_raw_report) __asm__("_ZN11__sanitizer9MmapOrDieEmPKcb");
char **symbolizer_environment(void) __asm__("_ZN11__sanitizer10GetEnvironEv");

// Internal memory has a reserve for the exit, and the leak scan does not take it for the program's.
void *map_or_die(size_t bytes, const char *purpose, bool is_raw_report) {
  (void)is_raw_report;
  void *pages = internal_map(bytes);
  if (!pages) {
    print_message("no address space is left for %s; raise `ulimit -v`", purpose);
    syscall(SYS_exit_group, EXIT_FAILURE);
  }
  return pages;
}

// Start llvm-symbolizer without LD_PRELOAD, or it would be profiled too.
char **symbolizer_environment(void) {
  static char *nothing[] = {NULL};
  static struct array entries;
  entries.count = 0;
  for (char **entry = environ ? environ : nothing;; entry++) {
    if (*entry && starts_with(*entry, "LD_PRELOAD="))
      continue;
    char **copy = array_grow(&entries, sizeof *copy, 1);
    if (!copy)
      return nothing;
    *copy = *entry;
    if (!*copy)
      return entries.items;
  }
}

static void start(void) {
  static atomic_flag started = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&started))
    return;
  set_defaults(&common_flags);
  cache_binary_name();
  common_flags.symbolize = options.symbolize;
  common_flags.external_symbolizer_path = options.external_symbolizer_path;
}

// Given a program that it does not know or cannot start, sanitizer_common ends the process.
static void check_symbolizer_path(void) {
  const char *path = common_flags.external_symbolizer_path;
  if (!common_flags.symbolize ||
      (path && access(path, X_OK) == 0 && strstr(path, "llvm-symbolizer")))
    return;
  warn("'%s' is no llvm-symbolizer that can run, so the text has offsets in place of names; set "
       "external_symbolizer_path=PATH",
       path ? path : "");
  common_flags.symbolize = false;
}

bool sanitizer_prepare_symbolizer(void) {
  if (!internal_has_room(SYMBOLIZER_BYTES))
    return false;
  start();
  check_symbolizer_path();
  invalidate_module_list(get_symbolizer()); // A library may have been replaced since the last time.
  return true;
}

void sanitizer_symbolize(uintptr_t pc, char *text, size_t bytes) {
  // It takes a return address, and steps back into the call by itself.
  __sanitizer_symbolize_pc(pc + 1, "%F %L", text, bytes);
}

struct stop {
  struct array *threads;
  void (*work)(void);
  uint64_t own_id;
};

static void while_stopped(const void *list, void *data) {
  const struct stop *stop = data;
  struct vector registers = {0};
  bool has_own = false;
  for (size_t i = 0; i < thread_count(list); i++) {
    if ((uint32_t)thread_id(list, i) == stop->own_id) {
      has_own = true;
      continue;
    }
    uintptr_t sp;
    if (thread_registers(list, i, &registers, &sp) != REGISTERS_AVAILABLE)
      continue;
    struct thread_roots *thread = array_grow(stop->threads, sizeof *thread, 1);
    if (!thread)
      return;
    thread->stack_pointer = sp;
    thread->register_count = min_u64(registers.count, REGISTER_WORDS);
    memcpy(thread->registers, registers.items, thread->register_count * sizeof(uintptr_t));
  }
  // Under a debugger no thread can be stopped, and then even this one is missing from the list.
  if (has_own)
    stop->work();
}

void sanitizer_stop_the_world(struct array *threads, void (*work)(void)) {
  if (!internal_has_room(STOP_THE_WORLD_BYTES))
    return;
  start();
  // If the scan faults, sanitizer_common's handler must run to let the threads go.
  uint64_t mask = signals_block();
  signals_restore(~(signal_bit(SIGSEGV) | signal_bit(SIGBUS)));
  stop_the_world(while_stopped, &(struct stop){threads, work, syscall(SYS_gettid)});
  signals_restore(mask);
}
