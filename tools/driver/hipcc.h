// Stands in for hipcc.
#pragma once

#include "request.h"

// Reads a command line of hipcc's, and hipcc's environment variables. `replaced` is the hipcc that a
// launcher was given, or NULL. Ends the driver if the command only asks for HIP's version.
struct request parse_hipcc_request(const struct args *given, const char *replaced);

// Adds the flags that hipcc adds by default.
void add_hipcc_flags(const struct request *request, struct additions *out);

// Prints clang's command line, if $HIPCC_VERBOSE asks for it.
void show_hipcc_command(const struct args *args);
