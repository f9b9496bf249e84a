// Spells NVVM's intrinsics as PTX, so that each instruction has one translation.
#include "ptx/Intrinsics.h"
#include "ptx/Registers.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpumemprof::cpu {

// A pattern for the name after "llvm.nvvm.", and its PTX. That gets all operands in order unless it
// lists them. RESULT and SOURCE are the types of the result and the first argument, and BITS and
// WIDTH are their sizes.
// clang-format off
static constexpr std::pair<const char *, const char *> Spellings[] = {
    {R"(read\.ptx\.sreg\.(.*))", R"(mov.bBITS $0, %\1)"},
    {R"(activemask)", "activemask.b32"},
    {R"((add|sub|mul|div|fma|rcp|sqrt|rsqrt|sin|cos|ex2|lg2|neg)((\.(r[nzmp]|approx|full|ftz|sat|relu))*)(\.(f|d|b?f16(x2)?))?)", R"(\1\2.RESULT)"},
    {R"(f(min|max|abs)(\.ftz)?(\.(f|d|b?f16(x2)?))?)", R"(\1\2.RESULT)"},
    {R"(floor(\.ftz)?\.[fd])", R"(cvt.rmi\1.RESULT.RESULT)"},
    {R"(ceil(\.ftz)?\.[fd])", R"(cvt.rpi\1.RESULT.RESULT)"},
    {R"(trunc(\.ftz)?\.[fd])", R"(cvt.rzi\1.RESULT.RESULT)"},
    {R"(round(\.ftz)?\.[fd])", R"(cvt.rni\1.RESULT.RESULT)"},
    {R"(saturate(\.ftz)?\.[fd])", R"(cvt.sat\1.RESULT.RESULT)"},
    {R"([fd]2(i|ll)\.(r.)(\.ftz)?)", R"(cvt.\2i\3.sBITS.SOURCE)"},
    {R"([fd]2u(i|ll)\.(r.)(\.ftz)?)", R"(cvt.\2i\3.uBITS.SOURCE)"},
    {R"((i|ll)2[fd]\.(r.))", R"(cvt.\2.RESULT.sWIDTH)"},
    {R"(u(i|ll)2[fd]\.(r.))", R"(cvt.\2.RESULT.uWIDTH)"},
    {R"(d2f(\..*))", R"(cvt\1.f32.f64)"},
    {R"(f2h(\..*))", R"(cvt\1.f16.f32)"},
    {R"(ff?2(b?f16(x2)?)(\..*))", R"(cvt\3.\1.f32)"},
    {R"(d2i\.lo)", "mov.b64 {$0, _}, $1"},
    {R"(d2i\.hi)", "mov.b64 {_, $0}, $1"},
    {R"(lohi\.i2d)", "mov.b64 $0, {$1, $2}"},
    {R"(mulhi\.u.*)", "mul.hi.uBITS"},
    {R"(mulhi\..*)", "mul.hi.sBITS"},
    {R"(mul24\.ui)", "mul24.lo.u32"},
    {R"(mul24\.i)", "mul24.lo.s32"},
    {R"(sad\.ui)", "sad.u32"},
    {R"(sad\.i)", "sad.s32"},
    {R"(idp4a\.(.)\.(.))", R"(dp4a.\g<1>32.\g<2>32)"},
    {R"(prmt|fns|bmsk\..*)", R"(\0.b32)"},
    {R"(fsh(.)\.clamp)", R"(shf.\1.clamp.b32 $0, $2, $1, $3)"},
    {R"(shfl\.sync\.([a-z]*)\..32)", R"(shfl.sync.\1.b32 $0, $2, $3, $4, $1)"},
    {R"(shfl\.sync\.([a-z]*)\..32p)", R"(shfl.sync.\1.b32 $0|$1, $3, $4, $5, $2)"},
    {R"(shfl\.([a-z]*)\..32)", R"(shfl.\1.b32)"},
    {R"(vote\.([a-z]*)\.sync)", R"(vote.sync.\1.b32 $0, $2, $1)"},
    {R"(vote\.[a-z]*)", R"(\0.b32)"},
    {R"(match\.any\.sync\.i(..))", R"(match.any.sync.b\1 $0, $2, $1)"},
    {R"(match\.all\.sync\.i(..)p)", R"(match.all.sync.b\1 $0|$1, $3, $2)"},
    {R"(redux\.sync\.u(min|max))", R"(redux.sync.\1.u32)"},
    {R"(redux\.sync\.[a-z]*)", R"(\0.s32)"},
    {R"(elect\.sync)", "elect.sync $0|$1, $2"},
    {R"(barrier0)", "bar.sync 0"},
    {R"(barrier0\.(.*))", R"(bar.red.\1.u32 $0, 0, $1)"},
    {R"(barrier(\.n|\.sync|\.sync\.cnt)?|bar\.sync)", "bar.sync"},
    {R"((barrier\.cta\.red.*)\.(all|count))", R"(\1.u32)"},
    {R"((barrier\.cta.*)\.(all|count))", R"(\1)"},
    {R"(atomic\.cas\.gen\.i\..*)", "atom.cas.bBITS $0, [$1], $2, $3"},
    {R"(atomic\.([a-z]*)\.gen\.i\..*)", R"(atom.\1.sBITS $0, [$1], $2)"},
    {R"(atomic\.add\.gen\.f\..*)", "atom.add.RESULT $0, [$1], $2"},
    {R"(atomic\.load\.(inc|dec)\.32)", R"(atom.\1.u32 $0, [$1], $2)"},
    {R"(ld[gu]\.global\..)", "ld.bBITS $0, [$1]"},
    {R"(isspacep\.([a-z]*)(\.cluster)?)", R"(isspacep.\1)"},
    {R"((cp\.async\.c.\.shared\.global)\.([0-9]*))", R"(\1 [$0], [$1], \2)"},
    {R"((cp\.async\.c.\.shared\.global)\.([0-9]*)\.s)", R"(\1 [$0], [$1], \2, $2)"},
    {R"(cp\.async\.mbarrier\..*)", R"(\0.b64 [$0])"},
    {R"(cp\.async(\.bulk)?\.(commit|wait)\..*)", "cp.async.wait_all"},
    {R"(mbarrier\.init(\.shared)?)", "mbarrier.init.b64 [$0], $1"},
    {R"(mbarrier\.inval(\.shared)?)", "mbarrier.inval.b64 [$0]"},
    {R"(mbarrier\.arrive(\.shared)?)", "mbarrier.arrive.b64 $0, [$1]"},
    {R"(mbarrier\.arrive\.noComplete(\.shared)?)", "mbarrier.arrive.b64 $0, [$1], $2"},
    {R"(mbarrier\.arrive\.drop(\.shared)?)", "mbarrier.arrive_drop.b64 $0, [$1]"},
    {R"(mbarrier\.test\.wait(\.shared)?)", "mbarrier.test_wait.b64 $0, [$1], $2"},
    {R"(nanosleep)", "nanosleep.u32"},
    {R"(exit|bar\.warp\.sync|(membar|fence|prefetchu?|griddepcontrol)\..*)", R"(\0)"},
};
// clang-format on

static std::string spell(StringRef Name) {
  static const std::vector<Regex> Patterns = [] {
    std::vector<Regex> All;
    for (auto [Pattern, Ptx] : Spellings)
      All.emplace_back("^" + std::string(Pattern) + "$");
    return All;
  }();
  SmallVector<StringRef> Groups;
  for (auto [Pattern, Row] : zip_equal(Patterns, Spellings))
    if (Pattern.match(Name, &Groups) && Groups.front() == Name)
      return Pattern.sub(Row.second, Name);
  return "";
}

static std::string floatTypeOf(const Type *T) {
  return (T->getScalarType()->isBFloatTy() ? "bf" : "f") + utostr(T->getScalarSizeInBits()) +
         (T->isVectorTy() ? "x2" : "");
}

static void fillIn(std::string &Ptx, StringRef Blank, function_ref<std::string()> Text) {
  for (size_t At = Ptx.find(Blank); At != std::string::npos; At = Ptx.find(Blank))
    Ptx.replace(At, Blank.size(), Text());
}

std::string ptxOfIntrinsic(const CallInst &Call) {
  const Function &Callee = *Call.getCalledFunction();
  StringRef Name =
      Callee.getIntrinsicID() ? Intrinsic::getBaseName(Callee.getIntrinsicID()) : Callee.getName();
  std::string Ptx = spell(Name.drop_front(strlen("llvm.nvvm.")));
  if (Ptx.empty())
    refuse("'" + Callee.getName() + "'", &Call);
  auto BitsOf = [&](Type *T) { return utostr(Call.getDataLayout().getTypeSizeInBits(T)); };
  fillIn(Ptx, "RESULT", [&] { return floatTypeOf(Call.getType()); });
  fillIn(Ptx, "SOURCE", [&] { return floatTypeOf(Call.getArgOperand(0)->getType()); });
  fillIn(Ptx, "BITS", [&] { return BitsOf(Call.getType()); });
  fillIn(Ptx, "WIDTH", [&] { return BitsOf(Call.getArgOperand(0)->getType()); });
  if (!StringRef(Ptx).contains(' '))
    for (size_t Number = 0; Number < resultTypesOf(Call).size() + Call.arg_size(); ++Number)
      Ptx += (Number ? ", $" : " $") + utostr(Number);
  return Ptx + ";";
}

} // namespace gpumemprof::cpu
