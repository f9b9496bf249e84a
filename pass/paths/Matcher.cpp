// Builds the automaton from a file's paths.
#include "paths/Matcher.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace gpumemprof::paths {

Matcher::Matcher(path_reader &Reader) {
  for (call_path Path; path_read(&Reader, &Path);) {
    SmallVector<uint64_t> Calls;
    for (path_call Call; path_take_call(&Path.calls, &Call);) {
      Calls.push_back(path_call_key(Call));
      Functions.insert(path_function_key(Call.function) >> 1);
    }
    (Path.kind == PATH_VIA ? Between : Telling).insert(Calls.begin(), Calls.end());
    if (Path.kind == PATH_CHOSEN)
      addChosen(Calls);
  }
  findFallbacks();
}

void Matcher::addChosen(ArrayRef<uint64_t> Calls) {
  unsigned At = 0;
  for (uint64_t Call : reverse(Calls)) {
    auto [Edge, IsNew] = Edges.try_emplace({At, Call}, States.size());
    if (IsNew) {
      uint64_t Value = path_mix(States[At].Value >> 1, Call) << 1;
      States.push_back({Value, Call, At, States[At].Depth + 1});
      StatesEndingIn[Call].push_back(Edge->second);
      if (At)
        CallsBefore[Call].insert(States[At].LastCall);
    }
    At = Edge->second;
  }
  States[At].Value |= ABI_PATH_IS_CHOSEN;
}

void Matcher::findFallbacks() {
  auto ByDepth = to_vector(seq<unsigned>(1, States.size()));
  sort(ByDepth, [&](unsigned A, unsigned B) { return States[A].Depth < States[B].Depth; });
  for (unsigned Index : ByDepth) {
    State &Each = States[Index];
    if (Each.Parent)
      Each.Fallback = follow(States[Each.Parent].Fallback, Each.LastCall);
    Each.Value |= States[Each.Fallback].Value & ABI_PATH_IS_CHOSEN;
  }
}

unsigned Matcher::follow(unsigned From, ArrayRef<uint64_t> Calls) const {
  for (uint64_t Call : Calls) {
    while (From && !Edges.contains({From, Call}))
      From = States[From].Fallback;
    From = Edges.lookup({From, Call});
  }
  return From;
}

Step Matcher::stepOf(ArrayRef<uint64_t> Calls) const {
  Step Result{States[follow(0, Calls)].Value, {}};
  for (uint64_t Before : CallsBefore.lookup(Calls.front())) {
    for (unsigned From : StatesEndingIn.lookup(Before)) {
      uint64_t After = States[follow(From, Calls)].Value;
      if (After != Result.Default)
        Result.Cases.emplace_back(States[From].Value, After);
    }
  }
  return Result;
}

} // namespace gpumemprof::paths
