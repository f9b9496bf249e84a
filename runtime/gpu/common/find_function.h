// Finds the GPU libraries' own functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Looks in every library, even one loaded with RTLD_LOCAL. NULL if none has the function.
void *find_function(const char *name);

// The function that the code at `caller` would reach if the profiler did not stand in front of it.
// NULL if the loader would find none.
void *find_function_for(uintptr_t caller, const char *name);

// Looks in the library that holds `sibling`, and in those that it needs. If the loader's global
// search leads to `sibling`, it is that search. NULL if there is no such function.
void *find_function_beside(const void *sibling, const char *sibling_name, const char *name);

// Our own function with the name of `function`, or else `function`.
void *find_wrapper_of(void *function);
// Our own function with that name, or NULL.
void *find_wrapper_named(const char *name);

bool are_in_one_library(const void *function, const void *other);
