// Decides, call by call on the way down a stack, whether the stack ends in a chosen path. It is
// Aho and Corasick's automaton, over the calls that a file lists.
#pragma once

#include "abi/call_paths.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <vector>

namespace gpumemprof::paths {

// What some calls do to the thread's state.
struct Step {
  uint64_t Default = 0;
  llvm::SmallVector<std::pair<uint64_t, uint64_t>> Cases; // Before and after.
};

class Matcher {
public:
  explicit Matcher(path_reader &Reader);

  bool tellsApart(uint64_t Call) const { return Telling.contains(Call); }
  bool isOnAPath(uint64_t Call) const { return tellsApart(Call) || Between.contains(Call); }
  bool hasFunction(uint64_t Function) const { return Functions.contains(Function >> 1); }

  // The calls are outermost first, and all tell paths apart.
  Step stepOf(llvm::ArrayRef<uint64_t> Calls) const;

private:
  // The start of a chosen path, from the outermost call. State 0 is the empty one.
  struct State {
    uint64_t Value = 0; // Made from its calls, so that objects built from other files agree.
    uint64_t LastCall = 0;
    unsigned Parent = 0, Depth = 0;
    unsigned Fallback = 0; // The longest other state that this one ends in.
  };

  void addChosen(llvm::ArrayRef<uint64_t> Calls);
  void findFallbacks();
  unsigned follow(unsigned From, llvm::ArrayRef<uint64_t> Calls) const;

  llvm::DenseSet<uint64_t> Telling, Between, Functions;
  std::vector<State> States{1};
  llvm::DenseMap<std::pair<unsigned, uint64_t>, unsigned> Edges;
  llvm::DenseMap<uint64_t, llvm::SmallVector<unsigned>> StatesEndingIn;
  llvm::DenseMap<uint64_t, llvm::SmallSetVector<uint64_t, 2>> CallsBefore;
};

} // namespace gpumemprof::paths
