// Numbers source lines, so that a wave can note where it is with one store.
#pragma once

#include "abi/cpu_device.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace gpumemprof::cpu {

class Locations {
public:
  // 0 if the location has no line.
  uint32_t indexOf(const llvm::DILocation *Where) {
    if (!Where)
      return 0;
    uint32_t InlinedAt = indexOf(Where->getInlinedAt());
    if (!Where->getLine())
      return InlinedAt;
    uint32_t File = FileIndices.try_emplace(Where->getFilename(), Files.size()).first->second;
    if (File == Files.size())
      Files.push_back(Where->getFilename());
    auto [Known, IsNew] = RowIndices.try_emplace({File, Where->getLine(), InlinedAt}, Rows.size());
    if (IsNew)
      Rows.push_back({File, Where->getLine(), InlinedAt});
    return Known->second;
  }

  llvm::ArrayRef<cpu_location> rows() const { return Rows; }
  llvm::ArrayRef<llvm::StringRef> files() const { return Files; }

private:
  llvm::SmallVector<cpu_location> Rows{cpu_location{}};
  llvm::SmallVector<llvm::StringRef> Files;
  llvm::DenseMap<llvm::StringRef, uint32_t> FileIndices;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> RowIndices;
};

} // namespace gpumemprof::cpu
