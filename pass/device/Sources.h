// The module's table of places in the source. runtime/abi/kernel_plan.h has its layout.
#pragma once

#include "abi/kernel_plan.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

namespace gpumemprof::device {

class Sources {
public:
  // Returns the new site's number, or 0 when there is none left.
  unsigned addSite(const llvm::Instruction &At);

  // Returns its frame.
  uint32_t addDeclaration(const llvm::GlobalVariable &Variable);

  std::string bytes() const;

  bool CallsOtherUnits = false;

private:
  uint32_t offsetOf(llvm::StringRef Text);
  uint32_t offsetOf(const llvm::DIFile *File);
  uint32_t frameOf(const llvm::DILocation *Where);
  uint32_t add(gpu_source_frame Frame);

  llvm::SmallVector<uint32_t, 0> Sites = {0};
  llvm::SmallVector<gpu_source_frame, 0> Frames;
  std::string Strings;
  llvm::StringMap<uint32_t> Offsets;
  llvm::DenseMap<const void *, uint32_t> FramesOf; // By location, function or variable.
};

} // namespace gpumemprof::device
