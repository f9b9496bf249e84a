// Reads the pointers that the kernel keeps for the program from /proc.
#include "leaks/kernel_roots.h"

#include "base/file_io.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Visits the hexadecimal number after each `key` in a file.
static void visit_numbers(const char *path, const char *key, words_visitor visit) {
  struct array text = {0};
  const char *at = read_file(path, &text) ? strstr(text.items, key) : NULL;
  for (; at; at = strstr(at + 1, key)) {
    uintptr_t word = strtoul(at + strlen(key), NULL, 16);
    visit(&word, 1, false);
  }
  array_release(&text);
}

static void visit_if_epoll(int folder, const char *descriptor, words_visitor visit) {
  char target[32] = "", path[64];
  if (readlinkat(folder, descriptor, target, sizeof target - 1) < 0 ||
      strcmp(target, "anon_inode:[eventpoll]") != 0)
    return;
  snprintf(path, sizeof path, "/proc/self/fdinfo/%.20s", descriptor);
  visit_numbers(path, " data:", visit);
}

void kernel_roots_scan(words_visitor visit) {
  visit_numbers("/proc/self/timers", "/", visit); // Only in "signal: NUMBER/VALUE" is it a pointer.
  int folder = open_file("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  if (folder < 0)
    return;
  _Alignas(struct dirent64) char entries[1024];
  for (;;) {
    long bytes = syscall(SYS_getdents64, folder, entries, sizeof entries);
    if (bytes <= 0)
      break;
    for (long at = 0; at < bytes; at += ((struct dirent64 *)(entries + at))->d_reclen)
      visit_if_epoll(folder, ((struct dirent64 *)(entries + at))->d_name, visit);
  }
  close_file(folder);
}
