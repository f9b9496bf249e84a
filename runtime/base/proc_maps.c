// Parses lines such as "7f00-7f10 rw-p 00000000 08:01 1234   /lib/libc.so.6".
#include "base/proc_maps.h"

#include "base/file_io.h"

#include <stdlib.h>
#include <string.h>

static struct proc_mapping parse_line(char *line) {
  struct proc_mapping mapping;
  char *rest;
  mapping.start = strtoull(line, &rest, 16);
  mapping.end = strtoull(rest + 1, &rest, 16);
  mapping.permissions = rest + 1;
  mapping.name = rest + strcspn(rest, "/[");
  return mapping;
}

bool proc_maps_visit(void (*visit)(const struct proc_mapping *mapping, void *data), void *data) {
  struct array text = {0};
  bool is_read = read_file("/proc/self/maps", &text);
  for (char *rest = text.items; is_read && rest && *rest;) {
    struct proc_mapping mapping = parse_line(strsep(&rest, "\n"));
    visit(&mapping, data);
  }
  array_release(&text);
  return is_read;
}
