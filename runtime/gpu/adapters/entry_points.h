// Hands out the wrappers of libcuda's functions to code that asks for them by name. That is how
// libcudart, static or not, and NVIDIA's libraries take every function that they use.
#pragma once

// Each returns the wrapper that stands for `function`, or else `function`.

// For what dlsym found in a library.
void *wrapper_of_symbol(const char *name, void *function);

// For what cuGetProcAddress gave. Its names have no suffix for the version or the kind of stream.
void *wrapper_of_entry_point(const char *name, void *function);
