// Keeps track of the kernels and variables that the compiler registers, and of loaded modules.
#include "api/module.h"
#include "api/image.h"
#include "api/ranges.h"
#include "settings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A kernel or variable. Its range is the host's handle for it.
typedef struct symbol {
  range_t range;
  struct binary *binary;
  struct symbol *next;
  const char *name;
  bool is_kernel, is_listed;
  void *managed; // The memory of a __managed__ variable.
  size_t managed_bytes;
  size_t index_plus_one; // In its module's table, once it was looked for.
} symbol_t;

typedef struct binary {
  struct binary *next;
  const char
      *image; // NULL if it came from hipModuleLoad, and then only the first instance is used.
  symbol_t *symbols;
  function_t *functions;
  instance_t instances[MAX_DEVICES];
} binary_t;

static binary_t *binaries, **binaries_end = &binaries;
static range_t *symbols;

static const struct cpu_kernel *kernel_named(const struct cpu_module *module, const char *name) {
  for (uint64_t i = 0; i < module->kernel_count; ++i)
    if (same_text(module->kernels[i].name, name))
      return &module->kernels[i];
  return NULL;
}

static const struct cpu_variable *variable_named(const struct cpu_module *module,
                                                 const char *name) {
  for (uint64_t i = 0; i < module->variable_count; ++i)
    if (same_text(module->variables[i].name, name))
      return &module->variables[i];
  return NULL;
}

static void point_to_managed(const struct cpu_module *module, const symbol_t *symbol) {
  const struct cpu_variable *pointer = variable_named(module, symbol->name);
  if (pointer)
    *(void **)pointer->address = symbol->managed;
}

// No lock is held during dlopen: a library's constructor may be waiting for ours with the loader's.
static hipError_t instantiate(const struct cpu_module **module, binary_t *binary, int device) {
  instance_t *instance = &binary->instances[device], fresh;
  if ((*module = __atomic_load_n(&instance->module, __ATOMIC_ACQUIRE)))
    return hipSuccess;
  TRY(load_image(&fresh, binary->image, UINT64_MAX));
  lock_t lock = take_lock(LOCK_MODULES);
  bool is_first = !instance->module;
  if (is_first) {
    for (const symbol_t *symbol = binary->symbols; symbol; symbol = symbol->next)
      if (symbol->managed)
        point_to_managed(fresh.module, symbol);
    instance->library = fresh.library;
    __atomic_store_n(&instance->module, fresh.module, __ATOMIC_RELEASE);
  }
  *module = instance->module;
  drop_lock(&lock);
  if (!is_first)
    unload_image(&fresh);
  return hipSuccess;
}

static symbol_t *symbol_at(const void *handle) {
  HOLD(LOCK_MODULES);
  return (symbol_t *)find_range(symbols, (uintptr_t)handle, 1);
}

hipError_t find_function(function_t *function, const void *handle, int device) {
  symbol_t *symbol = symbol_at(handle);
  REQUIRE(symbol && symbol->is_kernel, hipErrorInvalidDeviceFunction);
  TRY(instantiate(&function->module, symbol->binary, device));
  HOLD(LOCK_MODULES);
  if (!symbol->index_plus_one) {
    const struct cpu_kernel *kernel = kernel_named(function->module, symbol->name);
    REQUIRE(kernel, hipErrorInvalidDeviceFunction);
    symbol->index_plus_one = kernel - function->module->kernels + 1;
  }
  function->kernel = &function->module->kernels[symbol->index_plus_one - 1];
  return hipSuccess;
}

static hipError_t find_variable(struct cpu_variable *variable, const void *handle) {
  const symbol_t *symbol = symbol_at(handle);
  REQUIRE(symbol && !symbol->is_kernel, hipErrorInvalidSymbol);
  *variable = (struct cpu_variable){symbol->name, symbol->managed, symbol->managed_bytes};
  if (symbol->managed)
    return hipSuccess;
  const struct cpu_module *module;
  TRY(instantiate(&module, symbol->binary, current_device()));
  const struct cpu_variable *found = variable_named(module, symbol->name);
  REQUIRE(found, hipErrorInvalidSymbol);
  *variable = *found;
  return hipSuccess;
}

HIP_API hipGetSymbolAddress(void **address, const void *handle) {
  struct cpu_variable variable;
  TRY(find_variable(&variable, handle));
  return ANSWER(address, variable.address);
}

HIP_API hipGetSymbolSize(size_t *bytes, const void *handle) {
  struct cpu_variable variable;
  TRY(find_variable(&variable, handle));
  return ANSWER(bytes, variable.bytes);
}

const struct cpu_module *first_module(void) {
  static const struct cpu_module usual = {.architecture = "gfx90a", .wave_size = 64};
  const struct cpu_module *module;
  lock_t lock = take_lock(LOCK_MODULES);
  binary_t *first = binaries;
  drop_lock(&lock);
  return first && instantiate(&module, first, 0) == hipSuccess ? module : &usual;
}

static binary_t *add_binary(const char *image, instance_t loaded) {
  HOLD(LOCK_MODULES);
  binary_t *binary = *binaries_end = own_alloc(sizeof *binary);
  binaries_end = &binary->next;
  binary->image = image;
  binary->instances[0] = loaded;
  return binary;
}

static binary_t **link_to(const void *binary) {
  binary_t **link = &binaries;
  while (*link && *link != binary)
    link = &(*link)->next;
  return link;
}

static bool unlist_binary(binary_t *binary) {
  HOLD(LOCK_MODULES);
  binary_t **link = link_to(binary);
  if (!*link)
    return false;
  if (!(*link = binary->next))
    binaries_end = link;
  for (symbol_t *symbol; (symbol = binary->symbols);) {
    binary->symbols = symbol->next;
    if (symbol->is_listed)
      remove_range(&symbols, &symbol->range);
    own_free(symbol, sizeof *symbol);
  }
  return true;
}

static bool remove_binary(binary_t *binary) {
  if (!unlist_binary(binary))
    return false;
  if (binary->functions)
    own_free(binary->functions, binary->instances[0].module->kernel_count * sizeof(function_t));
  for (int device = 0; device < MAX_DEVICES; ++device)
    unload_image(&binary->instances[device]);
  own_free(binary, sizeof *binary);
  return true;
}

// A template's kernel is registered by every source that uses it. The first one serves.
static void add_symbol(const void *handle, symbol_t described) {
  HOLD(LOCK_MODULES);
  symbol_t *symbol = own_alloc(sizeof *symbol);
  *symbol = described;
  symbol->range = (range_t){.start = (uintptr_t)handle, .bytes = 1};
  symbol->next = symbol->binary->symbols;
  symbol->binary->symbols = symbol;
  if ((symbol->is_listed = !find_range(symbols, symbol->range.start, 1)))
    add_range(&symbols, &symbol->range);
}

typedef struct {
  uint32_t magic, version;
  const char *image;
} fat_binary_t;

EXPORT binary_t *__hipRegisterFatBinary(const fat_binary_t *wrapper) {
  return add_binary(wrapper->image, (instance_t){0});
}

EXPORT void __hipUnregisterFatBinary(binary_t *binary) {
  remove_binary(binary);
}

// The compiler passes more arguments to these, none of which matter here.
EXPORT void __hipRegisterFunction(binary_t *binary, const void *handle, const char *name) {
  add_symbol(handle, (symbol_t){.binary = binary, .name = name, .is_kernel = true});
}

EXPORT void __hipRegisterVar(binary_t *binary, const void *handle, const char *name) {
  add_symbol(handle, (symbol_t){.binary = binary, .name = name});
}

// Not a block: it must outlive hipDeviceReset.
EXPORT void __hipRegisterManagedVar(binary_t *binary, void **pointer, const void *initial,
                                    const char *name, size_t bytes) {
  *pointer = copy_bytes(own_alloc(bytes), initial, bytes);
  symbol_t symbol = {.binary = binary, .name = name, .managed = *pointer, .managed_bytes = bytes};
  add_symbol(*pointer, symbol);
  for (int device = 0; device < MAX_DEVICES; ++device)
    if (binary->instances[device].module)
      point_to_managed(binary->instances[device].module, &symbol);
}

static hipError_t load_module(hipModule_t *module, const void *image, uint64_t most_bytes) {
  instance_t instance;
  REQUIRE(module && image, hipErrorInvalidValue);
  TRY(load_image(&instance, image, most_bytes));
  binary_t *binary = add_binary(NULL, instance);
  binary->functions = own_alloc(instance.module->kernel_count * sizeof(function_t));
  for (uint64_t i = 0; i < instance.module->kernel_count; ++i)
    binary->functions[i] = (function_t){instance.module, &instance.module->kernels[i]};
  *module = (hipModule_t)binary;
  return hipSuccess;
}

HIP_API hipModuleLoadData(hipModule_t *module, const void *image) {
  return load_module(module, image, UINT64_MAX);
}

HIP_API hipModuleLoadDataEx(hipModule_t *module, const void *image, UNUSED unsigned option_count,
                            UNUSED hipJitOption *options, UNUSED void **values) {
  return hipModuleLoadData(module, image);
}

HIP_API hipModuleLoad(hipModule_t *module, const char *path) {
  REQUIRE(path, hipErrorInvalidValue);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  REQUIRE(fd >= 0, hipErrorFileNotFound);
  struct stat file;
  void *image =
      fstat(fd, &file) ? MAP_FAILED : mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  REQUIRE(image != MAP_FAILED, hipErrorInvalidImage);
  hipError_t status = load_module(module, image, file.st_size);
  munmap(image, file.st_size);
  return status;
}

HIP_API hipModuleUnload(hipModule_t module) {
  return noted(remove_binary((binary_t *)module) ? hipSuccess : hipErrorInvalidHandle);
}

static const struct cpu_module *contents_of(hipModule_t module) {
  HOLD(LOCK_MODULES);
  const binary_t *binary = *link_to(module);
  return binary ? binary->instances[0].module : NULL;
}

HIP_API hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  const struct cpu_module *contents = contents_of(module);
  REQUIRE(contents, hipErrorInvalidHandle);
  REQUIRE(name, hipErrorInvalidValue);
  const struct cpu_kernel *kernel = kernel_named(contents, name);
  REQUIRE(kernel, hipErrorNotFound);
  return ANSWER(function,
                (hipFunction_t) & ((binary_t *)module)->functions[kernel - contents->kernels]);
}

HIP_API hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes, hipModule_t module,
                           const char *name) {
  const struct cpu_module *contents = contents_of(module);
  REQUIRE(contents, hipErrorInvalidHandle);
  REQUIRE(name, hipErrorInvalidValue);
  const struct cpu_variable *variable = variable_named(contents, name);
  REQUIRE(variable, hipErrorNotFound);
  if (address)
    *address = variable->address;
  if (bytes)
    *bytes = variable->bytes;
  return hipSuccess;
}
