// Each exported function of HIP, CUDA and OpenCL is called on a mock, once to fail and once to succeed.
// The mock must get every argument, and the caller the mock's result. Failures leave no trace.
// REQUIRES: full-suite
// RUN: rm -rf %t.d && mkdir %t.d && %python %S/Inputs/list_wrappers.py %source_dir/runtime > %t.d/wrappers.inc
// RUN: llvm-nm -Dj --defined-only %lib_dir/libgpu-memprof.so | grep -E '^(_*(hip|cu)|cl[A-Z]|_Z.*hip)' \
// RUN:   | sort > %t.d/exported
// RUN: %clang -DMOCK -shared -fPIC -I%t.d %s -o %t.so && %build_c -I%t.d %s %t.so -o %t
// RUN: %profile %t fail | sort | diff - %t.d/exported && %expect %t.prof
// RUN: %profile %t succeed | sort | diff - %t.d/exported
// EXPECT-PROFILE: dispatches=0 peaks.device=absent peaks.managed=absent peaks.pinned=absent
// EXPECT-PROFILE: peaks.opencl=absent complete=true
#include "../Inputs/check.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { REGISTERS = 6, STACK_WORDS = 16, WORDS = REGISTERS + STACK_WORDS, MOST_CALLS = 8 };

struct stack {
  uint64_t words[STACK_WORDS];
};
#define DECLARE(name)                                                                              \
  uint64_t name(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,            \
                struct stack stack)

// The calls of one name that the mock got. The profiler may make some of its own.
extern struct mock {
  const char *name;
  uint64_t result;
  uint64_t calls[MOST_CALLS][WORDS];
  size_t call_count;
} mock;

#ifdef MOCK
struct mock mock = {.name = ""};

static uint64_t answer(const char *name, const uint64_t *registers, const struct stack *stack) {
  if (strcmp(name, mock.name) != 0 || mock.call_count == MOST_CALLS)
    return 1;
  uint64_t *words = mock.calls[mock.call_count++];
  memcpy(words, registers, REGISTERS * sizeof *words);
  memcpy(words + REGISTERS, stack, sizeof *stack);
  return mock.result;
}

#define WRAPPER(name, ...)                                                                         \
  DECLARE(name) {                                                                                  \
    return answer(#name, (uint64_t[]){a, b, c, d, e, f}, &stack);                                  \
  }
#if __has_include("wrappers.inc")
#include "wrappers.inc"
#endif
// The profiler asks these about new objects.
WRAPPER(clGetMemObjectInfo)
WRAPPER(clGetImageInfo)
WRAPPER(clGetKernelInfo)

#else
static _Alignas(64) char zeros[WORDS][1024];

static void set_words(const char *kinds, size_t first, uint64_t *words) {
  for (size_t i = first; *kinds; i++, kinds++)
    words[i] = *kinds == 'p' ? (uintptr_t)zeros[i] : i + 1;
}

static int are_same(const char *kinds, const uint64_t *sent, const uint64_t *got) {
  for (size_t i = 0; kinds[i]; i++)
    if (kinds[i] == 'i' ? (uint32_t)sent[i] != (uint32_t)got[i] : sent[i] != got[i])
      return 0;
  return 1;
}

// Prints the name if all was passed on.
static void try_call(DECLARE((*function)), const char *name, char result_kind,
                     const char *registers, const char *stack_kinds, int fails) {
  static char object[64];
  uint64_t sent[WORDS] = {0};
  struct stack stack;
  memset(zeros, 0, sizeof zeros);
  set_words(registers, 0, sent);
  set_words(stack_kinds, REGISTERS, sent);
  memcpy(&stack, sent + REGISTERS, sizeof stack);
  mock = (struct mock){name, fails};
  if (result_kind == 'p')
    mock.result = fails ? 0 : (uintptr_t)object;

  uint64_t result = function(sent[0], sent[1], sent[2], sent[3], sent[4], sent[5], stack);
  int has_arrived = 0;
  for (size_t i = 0; i < mock.call_count; i++)
    has_arrived |= are_same(registers, sent, mock.calls[i]) &&
                   are_same(stack_kinds, sent + REGISTERS, mock.calls[i] + REGISTERS);
  char kinds[] = {result_kind, '\0'};
  if (has_arrived && (result_kind == 'v' || are_same(kinds, &mock.result, &result)))
    puts(name);
}

int main(int count, char **words) {
  REQUIRE(count == 2);
  setvbuf(stdout, NULL, _IONBF, 0);
#define WRAPPER(name, result, registers, stack)                                                    \
  DECLARE(name);                                                                                   \
  try_call(name, #name, *(result), registers, stack, strcmp(words[1], "fail") == 0);
#if __has_include("wrappers.inc")
#include "wrappers.inc"
#endif
}
#endif
