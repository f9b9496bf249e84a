// Runs the kernel of number.cpp: from the module that is named, or else the one that is linked.
#include <hip/hip_runtime_api.h>

void launch_number(int *values);

static int launch_from_module(const char *path, int *values) {
  hipModule_t module;
  hipFunction_t number;
  void *arguments[] = {&values};
  return hipModuleLoad(&module, path) || hipModuleGetFunction(&number, module, "number") ||
         hipModuleLaunchKernel(number, 1, 1, 1, 8, 1, 1, 0, NULL, arguments, NULL);
}

int main(int argc, char **argv) {
  void *new; // Not C++.
  if (hipMalloc(&new, 32))
    return 1;
  if (argc == 1)
    launch_number(new);
  else if (launch_from_module(argv[1], new))
    return 1;
  return hipFree(new);
}
