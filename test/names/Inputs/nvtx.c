// Loads a tool as NVTX's headers do, and gives it the table of the core functions to fill in.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum { CALLBACKS = 1, CORE = 1, PUSH_TEXT = 9, POP = 11, CORE_FUNCTIONS = 16 };

static void *functions[CORE_FUNCTIONS], **slots[CORE_FUNCTIONS];

static int get_module(int module, void ****table, unsigned *count) {
  for (int i = 0; i < CORE_FUNCTIONS; i++)
    slots[i] = &functions[i];
  *table = slots;
  *count = CORE_FUNCTIONS;
  return module == CORE;
}

static const void *get_table(uint32_t id) {
  static const struct {
    size_t bytes;
    __typeof__(get_module) *get_module;
  } callbacks = {sizeof callbacks, get_module};
  return id == CALLBACKS ? &callbacks : NULL;
}

void nvtx_push(const char *name) {
  if (!functions[PUSH_TEXT]) {
    void *tool = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
    int (*start)(__typeof__(get_table) *) = dlsym(tool, "InitializeInjectionNvtx2");
    if (!start || !start(get_table))
      abort();
  }
  ((int (*)(const char *))functions[PUSH_TEXT])(name);
}

void nvtx_pop(void) {
  ((int (*)(void))functions[POP])();
}
