// Records OpenCL's objects, their retain counts, the bytes that are copied, and launches.
#pragma once

#include "base/call_site.h"

// All of these accept a null handle.
void cl_created(const struct call_site *site, const void *handle);
void cl_memory_created(const struct call_site *site, void *memory, uint64_t flags,
                       const void *host);
void cl_retained(const void *handle);

// Returns false if the handle is not known, as one from an extension's function is not.
bool cl_releasing(const struct call_site *site, const void *handle);

// Each end is a buffer, an image, or an address in SVM or on the host.
void cl_add_to_memory(void *memory, uint64_t bytes_in, uint64_t bytes_out);
void cl_add_to_address(const void *address, uint64_t bytes_in, uint64_t bytes_out);

// The program can now move the object's bytes by plain loads and stores.
void cl_mapped(void *memory);

// The bytes in a region of three sizes, which for an image are in pixels.
uint64_t cl_region_bytes(void *image, const size_t *region);

// Either array of sizes may be NULL.
void cl_launched(void *kernel, unsigned dimensions, const size_t *items, const size_t *group);
