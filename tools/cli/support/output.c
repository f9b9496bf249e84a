// A command's output file, which appears whole or not at all.
#include "support/output.h"

#include "support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *final_path;
static char *temporary_path;

static void remove_temporary(void) {
  if (temporary_path)
    unlink(temporary_path);
}

void output_fail(void) {
  fail("%s: cannot write: %s; make room, or choose another place with -o FILE",
       final_path ? final_path : "standard output", strerror(errno));
}

static FILE *open_temporary(const char *path) {
  temporary_path = g_strconcat(path, ".XXXXXX", NULL);
  int descriptor = g_mkstemp_full(temporary_path, O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;
  at_quick_exit(remove_temporary);
  return fdopen(descriptor, "w");
}

FILE *output_open(const char *path) {
  signal(SIGXFSZ, SIG_IGN); // Going over `ulimit -f` is then an error like a full disk.
  if (!path || strcmp(path, "-") == 0)
    return stdout;
  final_path = path;
  // A rename would replace a device, a pipe or a link such as /dev/stdout, so write to those.
  struct stat status;
  bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
  FILE *stream = is_special ? fopen(path, "we") : open_temporary(path);
  if (!stream)
    output_fail();
  return stream;
}

void output_close(FILE *stream) {
  if (fflush(stream) != 0 || ferror(stream) || (stream != stdout && fclose(stream) != 0))
    output_fail();
  if (temporary_path && rename(temporary_path, final_path) != 0)
    output_fail();
  g_clear_pointer(&temporary_path, g_free);
  final_path = NULL;
}
