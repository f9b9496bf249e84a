// Which code and memory belong to a GPU driver.
//
// A driver keeps the address of everything that it has handed out, so its memory must not make
// device blocks and handles reachable in the leak scan.
#pragma once

#include "stacks/unwind.h"

// Code that allocates inside a call to a driver is the driver's, unless it also calls drivers.
void owners_note_driver_code(uintptr_t address);
void owners_note_user_code(const struct stack *stack);

void owners_note_mapping(uintptr_t start, size_t bytes, bool is_drivers);

// The rest is for the leak scan, between these two.
void owners_stop(void);
void owners_resume(void);

// Tells whose `address` is, and lowers `*end` to where that may change.
bool is_driver_memory(uintptr_t address, uintptr_t *end);

void owners_after_fork(void);
