// Lists the leaf fields of a type, with their offsets.
#include "Site.h"

#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm;

namespace gpumemprof::source {

std::string typeText(QualType Type, const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Policy.SuppressUnwrittenScope = true;
  return json::fixUTF8(Type.getUnqualifiedType().getAsString(Policy));
}

namespace {

constexpr size_t MostFields = 4096;

class FieldLister {
public:
  explicit FieldLister(const ASTContext &Context) : Context(Context) {}

  void addRecord(const RecordDecl *Record, uint64_t Offset, const std::string &Prefix,
                 bool IsWholeObject) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    if (auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
      if (Layout.hasOwnVFPtr())
        add(Prefix + "(vptr)", "void *", Offset, bytesOf(Context.VoidPtrTy));
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (auto *Of = Base.getType()->getAsCXXRecordDecl(); Of && !Base.isVirtual())
          addRecord(Of, Offset + Layout.getBaseClassOffset(Of).getQuantity(), Prefix, false);
      for (const CXXBaseSpecifier &Base : Class->vbases())
        if (auto *Of = Base.getType()->getAsCXXRecordDecl(); Of && IsWholeObject)
          addRecord(Of, Offset + Layout.getVBaseClassOffset(Of).getQuantity(), Prefix, false);
    }
    for (const FieldDecl *Field : Record->fields())
      if (!Field->isUnnamedBitField() && Fields.size() <= MostFields)
        addField(*Field, Offset * 8 + Layout.getFieldOffset(Field->getFieldIndex()), Prefix);
  }

  json::Array Fields;
  bool IsOpen = false;

private:
  uint64_t bytesOf(QualType Type) const {
    return Type->isIncompleteType() ? 0 : Context.getTypeSizeInChars(Type).getQuantity();
  }

  void add(const std::string &Name, const std::string &Type, uint64_t Offset, uint64_t Bytes) {
    Fields.push_back(json::Object{
        {"name", json::fixUTF8(Name)}, {"type", Type}, {"offset", Offset}, {"bytes", Bytes}});
  }

  // The members of a library's class, such as std::string, are not the user's to arrange.
  bool isOpaque(const RecordDecl *Record) const {
    return Context.getSourceManager().isInSystemHeader(Record->getLocation()) &&
           any_of(Record->fields(),
                  [](const FieldDecl *F) { return F->getAccess() == AS_private; });
  }

  void addField(const FieldDecl &Field, uint64_t Bit, const std::string &Prefix) {
    std::string Name = Prefix + Field.getNameAsString();
    const RecordDecl *Inner = Field.getType()->getAsRecordDecl();
    if (Inner && !isOpaque(Inner) && !isLibraryContainer(Inner))
      return addRecord(Inner, Bit / 8, Field.isAnonymousStructOrUnion() ? Prefix : Name + ".",
                       true);
    uint64_t Bytes = bytesOf(Field.getType());
    if (Field.isBitField())
      Bytes = divideCeil(
          Bit % 8 + Field.getBitWidth()->EvaluateKnownConstInt(Context).getZExtValue(), 8);
    IsOpen = Field.getType()->isArrayType() && !Bytes;
    add(Name, typeText(Field.getType(), Context), Bit / 8, Bytes);
  }

  static bool isLibraryContainer(const RecordDecl *Record) {
    return Record->isInStdNamespace() && Record->getIdentifier() && Record->getName() != "pair";
  }

  const ASTContext &Context;
};

} // namespace

json::Object describeLayout(QualType Element, const ASTContext &Context) {
  Element = Context.getBaseElementType(Element);
  const RecordDecl *Record = Element->getAsRecordDecl();
  if (Record && Record->isInvalidDecl())
    return {};
  FieldLister Lister(Context);
  if (Record)
    Lister.addRecord(Record, 0, "", true);
  if (Lister.Fields.size() > MostFields)
    return {};
  const TypedefNameDecl *Alias = Record ? Record->getTypedefNameForAnonDecl() : nullptr;
  return json::Object{{"name", typeText(Element, Context)},
                      {"key", !Record ? typeText(Element.getCanonicalType(), Context)
                              : Alias ? Alias->getNameAsString()
                                      : Record->getNameAsString()},
                      {"bytes", Context.getTypeSizeInChars(Element).getQuantity()},
                      {"open", Lister.IsOpen},
                      {"fields", std::move(Lister.Fields)}};
}

} // namespace gpumemprof::source
