// A program that knows nothing of HIP loads a plugin twice, with RTLD_LOCAL. Each time the plugin
// writes 16 ints, and frees its buffer in its destructor: once at dlclose, and once at exit.
// RUN: %hip_c -DPLUGIN -shared -fPIC %s -o %t.so && %clang_memprof %s -o %t
// RUN: %count %t %t.so && %expect %t.prof
// The same, with nothing rebuilt: the runtime is loaded first, and HIP long after it.
// RUN: %hip_c -fno-gpu-memprof -DPLUGIN -shared -fPIC %s -o %t.so && %clang -g %s -o %t
// RUN: %with plain gpu-memprof run -o %t.run.prof -- %t %t.so && %expect %t.run.prof --prefix PLAIN
#ifdef PLUGIN
#include "hip_test.h"

static void *buffer;

void work(void) {
  // PLAIN-NEXT: space=device allocs=2 frees=2 device=absent
  buffer = device_bytes(64); // EXPECT: space=device allocs=2 frees=2 device.writes=32
  launch(FILL, buffer, NULL, 16);
}

__attribute__((destructor)) static void release(void) {
  OK(hipFree(buffer));
}

#else
#include <dlfcn.h>

int main(int count, char **words) {
  for (int round = 0; round < 2; round++) {
    void *plugin = dlopen(words[count - 1], RTLD_NOW | RTLD_LOCAL);
    if (!plugin)
      return 1;
    ((void (*)(void))dlsym(plugin, "work"))();
    if (round == 0)
      dlclose(plugin);
  }
}
#endif
