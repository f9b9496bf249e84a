// What a unit's debug information records of how it was compiled.
#pragma once

#include <elfutils/libdw.h>

// A string attribute of the unit, or NULL.
const char *unit_text(Dwarf_Die *unit, unsigned attribute);

// The command that -grecord-command-line kept, or NULL. It lasts as long as the debug information.
const char *recorded_command(Dwarf_Die *unit);

// Its words, for g_strfreev.
char **recorded_words(const char *command);
