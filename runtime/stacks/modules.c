// Finds the module that holds an address. It never takes the loader's locks, which another thread
// may hold while it allocates, or at a fork.
#include "stacks/modules.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "base/os.h"
#include "base/proc_maps.h"
#include "base/reentrancy.h"
#include "profile/record_queue.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

struct loaded_module {
  struct module module;
  const struct link_map *map;
  uintptr_t inside; // Any address in it.
  uint64_t name_hash;
};

static struct {
  struct lock lock;
  struct hash_table by_map;
  struct array by_id;
} modules;
CLEAR_IN_CHILD(modules);

uintptr_t module_key(uintptr_t address) {
  struct dl_find_object object;
  return _dl_find_object((void *)address, &object) == 0 ? (uintptr_t)object.dlfo_link_map : 0;
}

bool is_loader_address(uintptr_t address) {
  return module_key(address) && module_key(address) == module_key(_r_debug.r_ldbase);
}

static void find_build_id_note(const char *at, const char *end, size_t align,
                               struct module *module) {
  while (at + sizeof(Elf64_Nhdr) <= end) {
    const Elf64_Nhdr *note = (const void *)at;
    const char *bytes = at + round_up(sizeof *note + note->n_namesz, align);
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU") {
      module->build_id_bytes = min_u64(note->n_descsz, MAX_BUILD_ID_BYTES);
      memcpy(module->build_id, bytes, module->build_id_bytes);
      return;
    }
    at = bytes + round_up(note->n_descsz, align);
  }
}

static void read_segments(const struct dl_find_object *object, struct module *module) {
  const Elf64_Phdr *segments = (const void *)getauxval(AT_PHDR);
  size_t count = getauxval(AT_PHNUM);
  if (object->dlfo_link_map->l_name[0]) {
    const Elf64_Ehdr *header = object->dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
      return;
    segments = (const void *)((const char *)header + header->e_phoff);
    count = header->e_phnum;
  }
  for (size_t i = 0; i < count; i++) {
    const char *start = (const char *)(object->dlfo_link_map->l_addr + segments[i].p_vaddr);
    if (segments[i].p_type == PT_NOTE)
      find_build_id_note(start, start + segments[i].p_memsz, max_u64(segments[i].p_align, 4),
                         module);
    if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X && !module->code_end) {
      module->code_start = segments[i].p_vaddr;
      module->code_end = segments[i].p_vaddr + segments[i].p_memsz;
    }
  }
}

struct path_search {
  uintptr_t address;
  char *path;
};

static void copy_path_if_found(const struct proc_mapping *mapping, void *data) {
  struct path_search *search = data;
  if (search->address >= mapping->start && search->address < mapping->end &&
      mapping->name[0] == '/')
    search->path = internal_strdup(mapping->name);
}

static const char *path_of(const struct link_map *map, uintptr_t address) {
  if (!map->l_name[0])
    return executable_path();
  char *name = internal_strdup(map->l_name);
  struct path_search search = {address, NULL};
  // The loader keeps a relative name as it was given, and the program may have changed directory.
  if (name && name[0] != '/')
    proc_maps_visit(copy_path_if_found, &search);
  return search.path ? search.path : name;
}

static struct loaded_module *add(const struct dl_find_object *object, uintptr_t address) {
  const struct link_map *map = object->dlfo_link_map;
  struct loaded_module *loaded = internal_alloc(sizeof *loaded);
  const char *path = path_of(map, address);
  struct loaded_module **element =
      loaded && path ? array_grow(&modules.by_id, sizeof *element, 1) : NULL;
  if (!element)
    return NULL;

  char build_id[2 * MAX_BUILD_ID_BYTES + 1] = "";
  struct module module = {modules.by_id.count, map->l_addr, path, .is_loaded = true};
  read_segments(object, &module);
  for (size_t i = 0; i < 2 * module.build_id_bytes; i++)
    build_id[i] = "0123456789abcdef"[module.build_id[i / 2] >> (i % 2 ? 0 : 4) & 15];
  module.identity = hash_text(hash_text(0, basename(path)), build_id);
  *loaded = (struct loaded_module){module, map, address, hash_text(0, map->l_name)};
  *element = loaded;
  hash_table_put(&modules.by_map, (uintptr_t)map, loaded);

  struct stat file = {0};
  stat(path, &file);
  struct prof_module record = {module.id, module.load_bias, file.st_size,
                               file.st_mtim.tv_sec * 1000 * NS_PER_MS + file.st_mtim.tv_nsec};
  profile_add(&(struct prof_record){PROF_MODULE, PROF_FIELDS(record), .strings = {path, build_id}});
  return loaded;
}

static const struct module *module_at(uintptr_t address, struct dl_find_object *object) {
  if (_dl_find_object((void *)address, object) != 0) {
    object->dlfo_map_end = NULL;
    return NULL;
  }
  struct loaded_module *loaded = hash_table_get(&modules.by_map, (uintptr_t)object->dlfo_link_map);
  if (!loaded || loaded->module.load_bias != object->dlfo_link_map->l_addr)
    loaded = add(object, address);
  return loaded ? &loaded->module : NULL;
}

size_t modules_resolve(const struct stack *stack, struct prof_frame *frames, uint64_t *identity) {
  size_t count = 0;
  *identity = hash_text(0, stack->api);
  const struct module *module = NULL; // Of the last frame, as is the object.
  struct dl_find_object object = {0};
  guarded_lock(&modules.lock);
  for (size_t i = 0; i < stack->depth; i++) {
    uintptr_t address = stack->returns[i] - 1;
    if (is_runtime_address(address))
      continue;
    if (address < (uintptr_t)object.dlfo_map_start || address >= (uintptr_t)object.dlfo_map_end)
      module = module_at(address, &object);
    frames[count] = module ? (struct prof_frame){module->id, address - module->load_bias}
                           : (struct prof_frame){0, address};
    *identity = hash_step(*identity, (module ? module->identity : 0) + frames[count].offset);
    count++;
  }
  guarded_unlock(&modules.lock);
  return count;
}

const struct module *module_by_id(uint64_t id) {
  guarded_lock(&modules.lock);
  struct loaded_module *loaded = id && id <= modules.by_id.count
                                     ? ((struct loaded_module **)modules.by_id.items)[id - 1]
                                     : NULL;
  guarded_unlock(&modules.lock);
  return loaded ? &loaded->module : NULL;
}

static bool is_still_loaded(const struct loaded_module *loaded) {
  struct dl_find_object object;
  return _dl_find_object((void *)loaded->inside, &object) == 0 &&
         object.dlfo_link_map == loaded->map &&
         hash_text(0, loaded->map->l_name) == loaded->name_hash;
}

bool modules_check_unloaded(void) {
  bool any = false;
  guarded_lock(&modules.lock);
  for (size_t i = 0; i < modules.by_id.count; i++) {
    struct loaded_module *loaded = ((struct loaded_module **)modules.by_id.items)[i];
    if (loaded->module.is_loaded && !is_still_loaded(loaded)) {
      loaded->module.is_loaded = false;
      hash_table_remove(&modules.by_map, (uintptr_t)loaded->map);
      any = true;
    }
  }
  guarded_unlock(&modules.lock);
  return any;
}
