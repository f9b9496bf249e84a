// The HIP calls that reserve addresses and map memory to them. Physical memory is a shared mapping
// of the host's, so that it can appear at several addresses.
#include "api/memory.h"
#include "api/stream.h"
#include "settings.h"

#include <sys/mman.h>

union properties {
  hipMemAllocationPropR0502 old;
  hipMemAllocationPropR0507 new;
};

struct physical_memory {
  struct handle handle;
  union properties properties;
  int device;
  char *pages; // Never accessed at this address.
  size_t bytes;
  uint64_t references; // The program's and the mappings'.
  uint64_t mapping_count;
};

struct mapped_range {
  struct range range;
  struct physical_memory *memory;
  uint8_t access[MAX_DEVICES];
};

static struct range *reservations, *mappings;

static bool is_device_location(hipMemLocation location) {
  return location.type == hipMemLocationTypeDevice && is_device(location.id);
}

// Where the old layout has the type, the new one has a pointer that is NULL on Linux.
static hipError_t find_device(int *device, const union properties *properties) {
  REQUIRE(properties, hipErrorInvalidValue);
  bool is_old = properties->old.type == hipMemAllocationTypePinned;
  hipMemLocation location = is_old ? properties->old.location : properties->new.location;
  REQUIRE(is_old || properties->new.type == hipMemAllocationTypePinned, hipErrorInvalidValue);
  REQUIRE(is_device_location(location), hipErrorInvalidValue);
  *device = location.id;
  return hipSuccess;
}

HIP_API hipMemGetAllocationGranularity(size_t *bytes, const union properties *properties,
                                       unsigned option) {
  int device;
  TRY(find_device(&device, properties));
  REQUIRE(option <= hipMemAllocationGranularityRecommended, hipErrorInvalidValue);
  return ANSWER(bytes, PAGE_BYTES);
}

static char *map_nothing(void *address, size_t bytes, int flags) {
  return mmap(address, bytes, PROT_NONE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

HIP_API hipMemAddressReserve(void **address, size_t bytes, size_t alignment, void *hint,
                             unsigned long long flags) {
  REQUIRE(address && !flags, hipErrorInvalidValue);
  REQUIRE(bytes && bytes % PAGE_BYTES == 0 && !(alignment & (alignment - 1)), hipErrorOutOfMemory);
  size_t slack = alignment > PAGE_BYTES ? alignment - PAGE_BYTES : 0;
  char *room = bytes + slack < bytes ? MAP_FAILED : map_nothing(hint, bytes + slack, MAP_PRIVATE);
  REQUIRE(room != MAP_FAILED, hipErrorOutOfMemory);
  size_t skipped = round_up((uintptr_t)room, slack + PAGE_BYTES) - (uintptr_t)room;
  if (skipped)
    munmap(room, skipped);
  if (skipped < slack)
    munmap(room + skipped + bytes, slack - skipped);
  *address = room + skipped;
  HOLD(LOCK_VIRTUAL_MEMORY);
  struct range *reservation = own_alloc(sizeof *reservation);
  *reservation = (struct range){.start = (uintptr_t)*address, .bytes = bytes};
  add_range(&reservations, reservation);
  return hipSuccess;
}

HIP_API hipMemAddressFree(void *address, size_t bytes) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  struct range *reservation = find_range(reservations, (uintptr_t)address, 1);
  REQUIRE(reservation && reservation->start == (uintptr_t)address && reservation->bytes == bytes,
          hipErrorInvalidValue);
  REQUIRE(!find_range(mappings, (uintptr_t)address, bytes), hipErrorInvalidValue);
  remove_range(&reservations, reservation);
  own_free(reservation, sizeof *reservation);
  munmap(address, bytes);
  return hipSuccess;
}

HIP_API hipMemCreate(struct physical_memory **created, size_t bytes,
                     const union properties *properties, unsigned long long flags) {
  int device;
  REQUIRE(created && bytes && bytes % PAGE_BYTES == 0 && !flags, hipErrorInvalidValue);
  TRY(find_device(&device, properties));
  REQUIRE(claim_device_bytes(device, bytes), hipErrorOutOfMemory);
  char *pages = map_nothing(NULL, bytes, MAP_SHARED);
  if (pages == MAP_FAILED) {
    return_device_bytes(device, bytes);
    return noted(hipErrorOutOfMemory);
  }
  *created = own_alloc(sizeof **created);
  **created = (struct physical_memory){{.tag = PHYSICAL_MEMORY}, *properties, device, pages, bytes,
                                       .references = 1};
  return hipSuccess;
}

static void drop_memory(struct physical_memory *memory) {
  --memory->references;
  if (memory->references)
    return;
  munmap(memory->pages, memory->bytes);
  return_device_bytes(memory->device, memory->bytes);
  own_free(memory, sizeof *memory);
}

HIP_API hipMemRelease(struct physical_memory *memory) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  REQUIRE(is_a(PHYSICAL_MEMORY, memory) && memory->references > memory->mapping_count,
          hipErrorInvalidValue);
  drop_memory(memory);
  return hipSuccess;
}

HIP_API hipMemGetAllocationPropertiesFromHandle(union properties *properties,
                                                struct physical_memory *memory) {
  REQUIRE(is_a(PHYSICAL_MEMORY, memory), hipErrorInvalidValue);
  return ANSWER(properties, memory->properties);
}

static struct mapped_range *mapping_at(const void *address) {
  return (struct mapped_range *)find_range(mappings, (uintptr_t)address, 1);
}

HIP_API hipMemRetainAllocationHandle(struct physical_memory **memory, void *address) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  const struct mapped_range *mapping = mapping_at(address);
  REQUIRE(memory && mapping, hipErrorInvalidValue);
  *memory = mapping->memory;
  ++mapping->memory->references;
  return hipSuccess;
}

HIP_API hipMemMap(void *address, size_t bytes, size_t offset, struct physical_memory *memory,
                  unsigned long long flags) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  uintptr_t start = (uintptr_t)address;
  const struct range *reservation = find_range(reservations, start, 1);
  REQUIRE(is_a(PHYSICAL_MEMORY, memory) && !offset && !flags, hipErrorInvalidValue);
  REQUIRE(bytes && bytes <= memory->bytes && (start | bytes) % PAGE_BYTES == 0,
          hipErrorInvalidValue);
  REQUIRE(reservation && bytes <= reservation->start + reservation->bytes - start,
          hipErrorInvalidValue);
  REQUIRE(register_block(address, bytes, (struct block){.kind = MAPPED, .device = memory->device}),
          hipErrorInvalidValue);
  // An old size of 0 asks for a second mapping of the same pages.
  if (mremap(memory->pages, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED) {
    free_block(address, MAPPED);
    return noted(hipErrorOutOfMemory);
  }
  struct mapped_range *mapping = own_alloc(sizeof *mapping);
  *mapping = (struct mapped_range){{.start = start, .bytes = bytes}, .memory = memory};
  add_range(&mappings, &mapping->range);
  ++memory->references;
  ++memory->mapping_count;
  return hipSuccess;
}

static bool is_whole_mappings(const char *address, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const struct mapped_range *mapping = mapping_at(address + done);
    if (!mapping || mapping->range.start != (uintptr_t)address + done ||
        mapping->range.bytes > bytes - done)
      return false;
    done += mapping->range.bytes;
  }
  return bytes;
}

// As in ROCm, this waits for the null stream of the memory's device and those that it waits for.
HIP_API hipMemUnmap(void *address, size_t bytes) {
  struct block block = block_at(address);
  if (block.kind == MAPPED)
    synchronize_null_stream(block.device);
  HOLD(LOCK_VIRTUAL_MEMORY);
  REQUIRE(is_whole_mappings(address, bytes), hipErrorInvalidValue);
  REQUIRE(map_nothing(address, bytes, MAP_PRIVATE | MAP_FIXED) != MAP_FAILED, hipErrorOutOfMemory);
  for (size_t done = 0; done < bytes;) {
    struct mapped_range *mapping = mapping_at((char *)address + done);
    done += mapping->range.bytes;
    free_block((void *)mapping->range.start, MAPPED);
    --mapping->memory->mapping_count;
    drop_memory(mapping->memory);
    remove_range(&mappings, &mapping->range);
    own_free(mapping, sizeof *mapping);
  }
  return hipSuccess;
}

// All devices share the host's page tables, so the pages allow what any device may do.
static int protection_of(const struct mapped_range *mapping) {
  int access = hipMemAccessFlagsProtNone;
  for (int device = 0; device < MAX_DEVICES; ++device)
    access |= mapping->access[device];
  if (access == hipMemAccessFlagsProtReadWrite)
    return PROT_READ | PROT_WRITE;
  return access == hipMemAccessFlagsProtRead ? PROT_READ : PROT_NONE;
}

HIP_API hipMemSetAccess(void *address, size_t bytes, const hipMemAccessDesc *rules, size_t count) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  REQUIRE(rules && count && is_whole_mappings(address, bytes), hipErrorInvalidValue);
  for (size_t i = 0; i < count; ++i) {
    unsigned flags = rules[i].flags;
    REQUIRE(is_device_location(rules[i].location), hipErrorInvalidValue);
    REQUIRE(flags <= hipMemAccessFlagsProtRead || flags == hipMemAccessFlagsProtReadWrite,
            hipErrorInvalidValue);
  }
  for (size_t done = 0; done < bytes;) {
    struct mapped_range *mapping = mapping_at((char *)address + done);
    done += mapping->range.bytes;
    for (size_t i = 0; i < count; ++i)
      mapping->access[rules[i].location.id] = rules[i].flags;
    REQUIRE(!mprotect((void *)mapping->range.start, mapping->range.bytes, protection_of(mapping)),
            hipErrorOutOfMemory);
  }
  return hipSuccess;
}

HIP_API hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *address) {
  HOLD(LOCK_VIRTUAL_MEMORY);
  const struct mapped_range *mapping = mapping_at(address);
  REQUIRE(mapping && location && is_device_location(*location), hipErrorInvalidValue);
  return ANSWER(flags, mapping->access[location->id]);
}
