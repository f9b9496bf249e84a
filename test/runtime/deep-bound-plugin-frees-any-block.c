// A plugin that is loaded with RTLD_DEEPBIND gets libc's free, realloc and malloc_usable_size. It
// passes them blocks from strdup and from the program, also in its constructor, and its own blocks.
// It still gets its own `which`, and not the program's.
// RUN: %clang -g -fno-builtin -I%inputs -DPLUGIN -shared -fPIC %s -o %t.so
// RUN: %build_c -O1 -rdynamic %s -o %t && %profile %t %t.so && %expect %t.prof
// RUN: %clang -g -I%inputs -rdynamic %s -o %t && gpu-memprof run -o %t.prof %t %t.so && %expect %t.prof
#define _GNU_SOURCE
#include "check.h"
#include <dlfcn.h>
#include <malloc.h>
#include <string.h>

#ifdef PLUGIN
int which(void) {
  return 2;
}

__attribute__((constructor)) static void start(void) {
  free(strdup("early")); // EXPECT: allocs=1 frees=1 bytes_allocated=6
}

char *work(char *from_program) {
  REQUIRE(which() == 2);
  free(from_program);
  char *text = strdup("abc"); // EXPECT: allocs=1 frees=1 bytes_allocated=4
  REQUIRE(malloc_usable_size(text) >= 4);
  text = realloc(text, 5000); // EXPECT: allocs=1 frees=1 bytes_allocated=5000
  REQUIRE(strcmp(text, "abc") == 0);
  free(text);
  char *own = realloc(touch(malloc(10), 1), 20);
  REQUIRE(own && malloc_usable_size(own) >= 20);
  free(own);
  return malloc(30);
}
#else
int which(void) {
  return 1;
}

int main(int argc, char **argv) {
  void *plugin = dlopen(argv[argc - 1], RTLD_NOW | RTLD_DEEPBIND);
  REQUIRE(plugin);
  char *given = malloc(7); // EXPECT: allocs=1 frees=1
  free(((char *(*)(char *))dlsym(plugin, "work"))(given));
}
#endif
