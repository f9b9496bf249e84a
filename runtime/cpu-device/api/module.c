// Keeps track of the kernels and variables that the compiler registers, and of loaded modules.
#include "api/module.h"
#include "api/image.h"
#include "api/ranges.h"
#include "queue/queue.h"
#include "settings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A kernel or variable. Its range is the host's handle for it.
struct symbol {
  struct range range;
  struct binary *binary;
  struct symbol *next;
  const char *name;
  bool is_kernel, is_listed;
  void *managed; // The memory of a __managed__ variable.
  size_t managed_bytes;
  size_t index_plus_one; // In its module's table, once it was looked for.
};

struct binary {
  struct binary *next;
  // NULL if it came from hipModuleLoad, and then only the first instance is used.
  const char *image;
  struct symbol *symbols;
  struct function *functions;
  struct instance instances[MAX_DEVICES];
};

static struct binary *binaries, **binaries_end = &binaries;
static struct range *symbols;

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

static void point_to_managed(const struct cpu_module *module, const struct symbol *symbol) {
  const struct cpu_variable *pointer = variable_named(module, symbol->name);
  if (pointer)
    *(void **)pointer->address = symbol->managed;
}

// No lock is held during dlopen. Another thread may be in a library's constructor, holding the
// loader's lock and waiting for ours.
static hipError_t instantiate(const struct cpu_module **module, struct binary *binary, int device) {
  struct instance *instance = &binary->instances[device], fresh;
  *module = __atomic_load_n(&instance->module, __ATOMIC_ACQUIRE);
  if (*module)
    return hipSuccess;
  TRY(load_image(&fresh, binary->image, UINT64_MAX));
  enum lock lock = take_lock(LOCK_MODULES);
  bool is_first = !instance->module;
  if (is_first) {
    for (const struct symbol *symbol = binary->symbols; symbol; symbol = symbol->next)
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

static struct symbol *symbol_at(const void *handle) {
  HOLD(LOCK_MODULES);
  return (struct symbol *)find_range(symbols, (uintptr_t)handle, 1);
}

hipError_t find_function(struct function *function, const void *handle, int device) {
  struct symbol *symbol = symbol_at(handle);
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

static const struct function *loaded_function(const void *handle) {
  HOLD(LOCK_MODULES);
  for (const struct binary *binary = binaries; binary; binary = binary->next) {
    uint64_t index = ((uintptr_t)handle - (uintptr_t)binary->functions) / sizeof(struct function);
    if (binary->functions && index < binary->instances[0].module->kernel_count)
      return &binary->functions[index];
  }
  return NULL;
}

hipError_t find_any_function(struct function *function, const void *handle, int device) {
  const struct function *loaded = symbol_at(handle) ? NULL : loaded_function(handle);
  if (!loaded)
    return find_function(function, handle, device);
  *function = *loaded;
  return hipSuccess;
}

static hipError_t find_variable(struct cpu_variable *variable, const void *handle) {
  const struct symbol *symbol = symbol_at(handle);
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
  enum lock lock = take_lock(LOCK_MODULES);
  struct binary *first = binaries;
  drop_lock(&lock);
  return first && instantiate(&module, first, 0) == hipSuccess ? module : &usual;
}

static struct binary *add_binary(const char *image, struct instance loaded) {
  HOLD(LOCK_MODULES);
  struct binary *binary = own_alloc(sizeof *binary);
  *binaries_end = binary;
  binaries_end = &binary->next;
  binary->image = image;
  binary->instances[0] = loaded;
  return binary;
}

static struct binary **link_to(const void *binary) {
  struct binary **link = &binaries;
  while (*link && *link != binary)
    link = &(*link)->next;
  return link;
}

static bool unlist_binary(struct binary *binary) {
  HOLD(LOCK_MODULES);
  struct binary **link = link_to(binary);
  if (!*link)
    return false;
  *link = binary->next;
  if (!binary->next)
    binaries_end = link;
  while (binary->symbols) {
    struct symbol *symbol = binary->symbols;
    binary->symbols = symbol->next;
    if (symbol->is_listed)
      remove_range(&symbols, &symbol->range);
    own_free(symbol, sizeof *symbol);
  }
  return true;
}

static bool remove_binary(struct binary *binary) {
  if (!unlist_binary(binary))
    return false;
  if (binary->functions)
    own_free(binary->functions,
             binary->instances[0].module->kernel_count * sizeof(struct function));
  // A kernel that does not end may be this binary's, whose code must then stay.
  if (finish_pending_work())
    for (int device = 0; device < MAX_DEVICES; ++device)
      unload_image(&binary->instances[device]);
  own_free(binary, sizeof *binary);
  return true;
}

// A template's kernel is registered by every source that uses it. The first registration is used.
static void add_symbol(const void *handle, struct symbol described) {
  HOLD(LOCK_MODULES);
  struct symbol *symbol = own_alloc(sizeof *symbol);
  *symbol = described;
  symbol->range = (struct range){.start = (uintptr_t)handle, .bytes = 1};
  symbol->next = symbol->binary->symbols;
  symbol->binary->symbols = symbol;
  symbol->is_listed = !find_range(symbols, symbol->range.start, 1);
  if (symbol->is_listed)
    add_range(&symbols, &symbol->range);
}

struct fat_binary {
  uint32_t magic, version;
  const char *image;
};

EXPORT struct binary *__hipRegisterFatBinary(const struct fat_binary *wrapper) {
  return add_binary(wrapper->image, (struct instance){0});
}

EXPORT void __hipUnregisterFatBinary(struct binary *binary) {
  remove_binary(binary);
}

// The compiler passes more arguments to these, none of which matter here.
EXPORT void __hipRegisterFunction(struct binary *binary, const void *handle, const char *name) {
  add_symbol(handle, (struct symbol){.binary = binary, .name = name, .is_kernel = true});
}

EXPORT void __hipRegisterVar(struct binary *binary, const void *handle, const char *name) {
  add_symbol(handle, (struct symbol){.binary = binary, .name = name});
}

// A kernel that uses a texture or a surface is refused when it is built, so these are unused ones.
EXPORT void __hipRegisterTexture(void) {}
EXPORT void __hipRegisterSurface(void) {}

// The variable's memory is not from the device's allocator, since it must outlive hipDeviceReset.
EXPORT void __hipRegisterManagedVar(struct binary *binary, void **pointer, const void *initial,
                                    const char *name, size_t bytes) {
  *pointer = copy_bytes(own_alloc(bytes), initial, bytes);
  struct symbol symbol = {
      .binary = binary, .name = name, .managed = *pointer, .managed_bytes = bytes};
  add_symbol(*pointer, symbol);
  for (int device = 0; device < MAX_DEVICES; ++device)
    if (binary->instances[device].module)
      point_to_managed(binary->instances[device].module, &symbol);
}

static hipError_t load_module(hipModule_t *module, const void *image, uint64_t most_bytes) {
  struct instance instance;
  REQUIRE(module && image, hipErrorInvalidValue);
  TRY(load_image(&instance, image, most_bytes));
  struct binary *binary = add_binary(NULL, instance);
  binary->functions = own_alloc(instance.module->kernel_count * sizeof(struct function));
  for (uint64_t i = 0; i < instance.module->kernel_count; ++i)
    binary->functions[i] = (struct function){instance.module, &instance.module->kernels[i]};
  *module = (hipModule_t)binary;
  return hipSuccess;
}

HIP_API hipModuleLoadData(hipModule_t *module, const void *image) {
  return load_module(module, image, UINT64_MAX);
}

HIP_API hipModuleLoadDataEx(hipModule_t *module, const void *image, UNUSED unsigned option_count,
                            UNUSED int *options, UNUSED void **values) {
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
  return noted(remove_binary((struct binary *)module) ? hipSuccess : hipErrorInvalidHandle);
}

static const struct cpu_module *contents_of(hipModule_t module) {
  HOLD(LOCK_MODULES);
  const struct binary *binary = *link_to(module);
  return binary ? binary->instances[0].module : NULL;
}

HIP_API hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  const struct cpu_module *contents = contents_of(module);
  REQUIRE(contents, hipErrorInvalidHandle);
  REQUIRE(name, hipErrorInvalidValue);
  const struct cpu_kernel *kernel = kernel_named(contents, name);
  REQUIRE(kernel, hipErrorNotFound);
  return ANSWER(function,
                (hipFunction_t) & ((struct binary *)module)->functions[kernel - contents->kernels]);
}

HIP_API hipModuleGetGlobal(void **address, size_t *bytes, hipModule_t module, const char *name) {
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
