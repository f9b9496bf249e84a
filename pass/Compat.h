// Every difference between the LLVM versions that the plugin builds against.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace gpumemprof {

// The module holds a string up to LLVM 20 and a Triple from 21.
inline llvm::Triple tripleOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}

// What modules and targets take a triple as.
#if LLVM_VERSION_MAJOR >= 21
using TargetTriple = llvm::Triple;
#else
using TargetTriple = std::string;
#endif

// The data layout is a parameter up to LLVM 21. A template, so that only its user pays for the header.
template <typename Expander, typename Evolution>
Expander makeExpander(Evolution &Analysis, [[maybe_unused]] const llvm::DataLayout &Layout) {
#if LLVM_VERSION_MAJOR >= 22
  return Expander(Analysis, "memprof", /*PreserveLCSSA=*/false);
#else
  return Expander(Analysis, Layout, "memprof", /*PreserveLCSSA=*/false);
#endif
}

} // namespace gpumemprof
