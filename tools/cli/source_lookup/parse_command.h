// Works out the arguments with which Clang's front end parses a translation unit.
#pragma once

#include "source_lookup/units.h"

// Returns the arguments, for g_strfreev, and sets the folder to run them in. `database` is the
// compile_commands.json that the user named, or NULL. On failure it returns NULL and sets `error`.
char **unit_parse_command(const struct unit *unit, const char *database, const char **directory,
                          GError **error);
