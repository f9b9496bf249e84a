// Calls sanitizer_common from C. Its headers are not packaged, so its internal names and layouts
// are all here, and tests run each of them against every LLVM version.
#include "stacks/sanitizer_common.h"

#include "base/array.h"
#include "base/log.h"
#include "base/os.h"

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

enum { REGISTERS_AVAILABLE = 1 };

void set_defaults(void *flags) __asm__("_ZN11__sanitizer11CommonFlags11SetDefaultsEv");
void cache_binary_name(void) __asm__("_ZN11__sanitizer15CacheBinaryNameEv");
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

static void start(void) {
  static atomic_flag started = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&started))
    return;
  set_defaults(&common_flags);
  cache_binary_name();
  common_flags.symbolize = options.symbolize;
  common_flags.external_symbolizer_path = options.external_symbolizer_path;
}

void sanitizer_symbolize(uintptr_t pc, char *text, size_t bytes) {
  start();
  static bool is_checked;
  const char *path = common_flags.external_symbolizer_path;
  // Given a program that it does not know or cannot start, sanitizer_common ends the process.
  if (!is_checked && options.symbolize &&
      (!path || access(path, X_OK) != 0 || !strstr(path, "llvm-symbolizer"))) {
    warn("'%s' is no llvm-symbolizer that can run, so the text has offsets in place of names; set "
         "external_symbolizer_path=PATH",
         path ? path : "");
    common_flags.symbolize = false;
  }
  is_checked = true;
  // The symboliser that it may start must not be profiled too, so the variable is misspelled.
  char *preload = getenv("LD_PRELOAD");
  if (preload)
    preload[-2] = '_';
  // It takes a return address, and steps back into the call by itself.
  __sanitizer_symbolize_pc(pc + 1, "%F %L", text, bytes);
  if (preload)
    preload[-2] = 'D';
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
  // Under a debugger no thread could be attached, this one neither.
  if (has_own)
    stop->work();
}

void sanitizer_stop_the_world(struct array *threads, void (*work)(void)) {
  start();
  // If the scan faults, sanitizer_common's handler must run to let the threads go.
  uint64_t mask = signals_block();
  signals_restore(~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1)));
  stop_the_world(while_stopped, &(struct stop){threads, work, syscall(SYS_gettid)});
  signals_restore(mask);
}
