// A clang plugin that is loaded before ours, and stops a clang of another LLVM with one clear line.
// Ours would fail there with an undefined symbol, or crash. This one needs nothing of LLVM.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// A clang that is linked statically, as ROCm's is, may not have LLVMGetVersion.
static bool ask_clang(unsigned *major, unsigned *minor) {
  char command[64], line[32] = "";
  snprintf(command, sizeof command, "/proc/%d/exe -dumpversion", getpid());
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds nothing but our process id.
  FILE *answer = popen(command, "re");
  if (!answer)
    return false;
  bool has_line = fgets(line, sizeof line, answer);
  pclose(answer);
  char *end;
  *major = strtoul(line, &end, 10);
  if (!has_line || *end != '.')
    return false;
  *minor = strtoul(end + 1, NULL, 10);
  return true;
}

// ROCm's LLVM is a snapshot with minor version 0, and does not fit the release of its major version.
__attribute__((constructor)) static void check_version(void) {
  unsigned major, minor, patch;
  void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  if (get_version)
    get_version(&major, &minor, &patch);
  else if (!ask_clang(&major, &minor))
    return;
  if (major == LLVM_MAJOR && minor == LLVM_MINOR)
    return;
  fprintf(
      stderr,
      "gpu-memprof: error: this compiler has LLVM %u.%u, and the plugin was built for %d.%d; use "
      "gpu-memprof-hipcc or gpu-memprof-clang++, or build for this one: LLVM_PREFIX=DIR "
      "tools/bootstrap build\n",
      major, minor, LLVM_MAJOR, LLVM_MINOR);
  _exit(1);
}
