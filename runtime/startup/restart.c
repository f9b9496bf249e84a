// Starts the program again with the runtime preloaded, before any of its own code has run, and then
// takes the traces of that out of the environment.
#include "startup/restart.h"

#include "base/internal_alloc.h"
#include "base/os.h"
#include "base/prefix.h"
#include "base/real_function.h"
#include "stacks/modules.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MARKER "GPU_MEMPROF_RESTARTED"
#define PRELOAD "LD_PRELOAD="

// False if dlopen is running the constructor, in a program that is already under way.
static bool is_starting_up(const struct call_site *constructor) {
  struct stack stack;
  unwind(constructor, &stack);
  for (size_t i = 0; i < stack.depth; i++)
    if (!is_loader_address(stack.returns[i]))
      return false;
  return true;
}

static bool is_preload(const char *entry) {
  return starts_with(entry, PRELOAD);
}

// The loader obeys the last LD_PRELOAD, so the program's own can stay where it is.
static void restart(const char *library, char **argv) {
  size_t count = 0;
  const char *others = "";
  for (; environ[count]; count++)
    if (is_preload(environ[count]))
      others = environ[count] + strlen(PRELOAD);
  size_t bytes = sizeof PRELOAD + strlen(others) + 1 + strlen(library);
  char *preload = internal_alloc(bytes), **entries = internal_alloc((count + 3) * sizeof *entries);
  if (!preload || !entries)
    return;
  snprintf(preload, bytes, PRELOAD "%s:%s", others, library);
  memcpy((void *)entries, (void *)environ, count * sizeof *entries);
  entries[count] = MARKER "=1";
  entries[count + 1] = preload;
  REAL(execve)((const char *)getauxval(AT_EXECFN), argv, entries);
}

// Returns whether they were there, which means that this is the second start.
static bool remove_restart_entries(void) {
  for (char **entry = environ; *entry; entry++) {
    if (strcmp(*entry, MARKER "=1") == 0 && entry[1] && is_preload(entry[1]) && !entry[2]) {
      entry[0] = NULL;
      entry[1] = NULL;
      return true;
    }
  }
  return false;
}

// False for a script, or where the loader was run by hand: exec would then start something else.
static bool runs_what_was_asked_for(void) {
  char *path = realpath((const char *)getauxval(AT_EXECFN), NULL);
  bool is_same = path && strcmp(path, executable_path()) == 0;
  free(path);
  return is_same;
}

void restart_if_behind_libc(const struct call_site *constructor, char **argv) {
  if (!environ || remove_restart_entries())
    return;
  if (is_interposed() || getauxval(AT_SECURE) || !is_starting_up(constructor) ||
      !runs_what_was_asked_for())
    return;
  Dl_info self;
  // LD_PRELOAD cannot hold a path with one of its separators.
  if (dladdr((void *)restart, &self) && !strpbrk(self.dli_fname, ": "))
    restart(self.dli_fname, argv);
}
