// Two plugins bring a runtime each. Their calls, and the profiler's own for them, reach the right one:
// each runtime gives out its own memory, and says that a kernel has 10 registers for each version.
//
// RUN: %toy_runtime -DVERSION=5 -o %t.5.so && %toy_runtime -DVERSION=6 -o %t.6.so
// DEFINE: %{plugin} = %clang -g -DPLUGIN -shared -fPIC -I%S/Inputs %s
// RUN: %{plugin} %t.5.so -o %t.old.so && %{plugin} %t.6.so -o %t.new.so
// RUN: %clang_memprof -I%S/Inputs %s -o %t && %profile %t %t.old.so %t.new.so && %expect %t.prof
//
// As with CUDA: the first is global, and only the versions of their symbols tell them apart.
// RUN: %toy_runtime -DVERSION=5 -Wl,--default-symver -o %t.5.so
// RUN: %toy_runtime -DVERSION=6 -Wl,--default-symver -o %t.6.so
// RUN: %{plugin} %t.5.so -o %t.old.so && %{plugin} %t.6.so -o %t.new.so
// RUN: %profile %t %t.old.so %t.new.so global && %expect %t.prof
#include "library.h"
#include "toy_runtime.h"

#include <dlfcn.h>

// EXPECT-PROFILE: dispatches=3 dispatches.0.registers=50 dispatches.1.registers=60
// EXPECT-PROFILE: dispatches.2.registers=50

#ifdef PLUGIN
int work(void) {
  void *buffer;
  OK(hipMalloc(&buffer, 100)); // EXPECT: space=device allocs=3 frees=3
  REQUIRE(labs((char *)buffer - (char *)&toy) < 8192);
  OK(launch_toy(NULL) || hipFree(buffer));
  return toy.version;
}
#else
int main(int count, char **words) {
  REQUIRE(count >= 3);
  void *older = dlopen(words[1], RTLD_NOW | (count > 3 ? RTLD_GLOBAL : RTLD_LOCAL));
  void *newer = dlopen(words[2], RTLD_NOW);
  REQUIRE(older && newer);
  int (*with_older)(void) = dlsym(older, "work"), (*with_newer)(void) = dlsym(newer, "work");
  REQUIRE(with_older() == 5 && with_newer() == 6 && with_older() == 5);
}
#endif
