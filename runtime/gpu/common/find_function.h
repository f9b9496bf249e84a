// Finds the GPU libraries' own functions.
#pragma once

// Looks in every library, even one loaded with RTLD_LOCAL. NULL if none has the function.
void *find_function(const char *name);
