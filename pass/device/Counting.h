// Adds the code that counts a clone's accesses.
#pragma once

#include "common/Location.h"
#include "device/Library.h"
#include "device/Passes.h"
#include "device/Plan.h"

namespace gpumemprof::device {

// Counts the blocks that have these traced accesses, and notes an address for each base. It fills
// in the plan's bases, sites and rows.
void countBlocks(llvm::Function &Clone, llvm::ArrayRef<Access> Traced, Options Chosen, Library &Lib,
                 Variables &Declared, Plan &Described);

// Looks up each access's address.
void countLookups(llvm::Function &Clone, const FunctionAccesses &Accesses, Options Chosen,
                  Library &Lib);

// A builder whose instructions have a source location, which calls need in order to be inlined.
class Builder : public llvm::IRBuilder<> {
public:
  explicit Builder(llvm::Instruction *Before) : llvm::IRBuilder<>(Before) {
    SetCurrentDebugLocation(locationFor(*Before));
  }
};

inline llvm::AllocaInst *newZeroedLocal(llvm::Function &F, llvm::Type *T) {
  llvm::IRBuilder<> Entry(&F.getEntryBlock(), F.getEntryBlock().begin());
  llvm::AllocaInst *Local = Entry.CreateAlloca(T);
  Entry.CreateStore(llvm::Constant::getNullValue(T), Local);
  return Local;
}

} // namespace gpumemprof::device
