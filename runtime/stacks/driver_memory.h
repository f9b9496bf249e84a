// Which code and memory belong to a GPU driver.
//
// A driver keeps the address of everything that it has handed out, so its memory must not make
// device blocks and handles reachable in the leak scan.
#pragma once

#include "stacks/unwind.h"

// Code that allocates inside a call to a driver is the driver's, unless it also calls drivers.
void driver_memory_note_driver_code(uintptr_t address);
void driver_memory_note_user_code(const struct stack *stack);

// Call it after dlclose.
void driver_memory_forget_unloaded(void);

void driver_memory_note_mapping(uintptr_t start, size_t bytes, bool made_by_driver);

// The rest is for the leak scan, between these two.
void driver_memory_lock(void);
void driver_memory_unlock(void);

// Also lowers `*end` to the first address for which the answer may differ.
bool is_driver_memory(uintptr_t address, uintptr_t *end);
