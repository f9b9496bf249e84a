// Turns linkage names into names for people.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Both return a string for free(), or NULL if `linkage_name` is not a mangled name.
char *demangle(const char *linkage_name);
// A function's qualified name, without its return type and parameters.
char *demangle_name_only(const char *linkage_name);

#ifdef __cplusplus
}
#endif
