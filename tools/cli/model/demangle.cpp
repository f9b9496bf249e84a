// LLVM's demangler for C callers. Unlike libstdc++'s, it knows every type that clang can mangle.
#include "model/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstring>
#include <string>

// The demangler recurses once per level of nesting, and a name can nest once per character.
static bool isMangled(const char *Name) {
  constexpr size_t MaxNameBytes = 16384;
  return std::strncmp(Name, "_Z", 2) == 0 && std::strlen(Name) <= MaxNameBytes;
}

char *demangle(const char *linkage_name) {
  return isMangled(linkage_name) ? llvm::itaniumDemangle(linkage_name) : nullptr;
}

char *demangle_name_only(const char *linkage_name) {
  if (!isMangled(linkage_name))
    return nullptr;
  // With a suffix such as ".cold" or ".isra.0" it would not parse as a function.
  std::string Name(linkage_name, std::strcspn(linkage_name, "."));
  llvm::ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Name.c_str()))
    return nullptr;
  return Demangler.getFunctionName(nullptr, nullptr);
}
