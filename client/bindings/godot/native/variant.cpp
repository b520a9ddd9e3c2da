#include "client/bindings/godot/native/variant.h"

#include <stdexcept>

namespace throng::godot {
namespace {

GDExtensionInterfaceGetProcAddress get_function;

}  // namespace

// Each is looked up once.
#define GODOT(Type, name)                                                                          \
  [] {                                                                                             \
    static const auto function = reinterpret_cast<GDExtensionInterface##Type>(get_function(name)); \
    return function;                                                                               \
  }()

namespace {

void Wrap(GDExtensionVariantType type, void* variant, void* value) {
  GODOT(GetVariantFromTypeConstructor, "get_variant_from_type_constructor")(type)(variant, value);
}

void* InsideOf(GDExtensionVariantType type, void* variant) {
  return GODOT(GetVariantGetInternalPtrFunc, "variant_get_ptr_internal_getter")(type)(variant);
}

}  // namespace

void LoadInterface(GDExtensionInterfaceGetProcAddress get) { get_function = get; }

Name::Name(const char* text) {
  GODOT(StringNameNewWithLatin1Chars, "string_name_new_with_latin1_chars")(Raw(), text, GDExtensionBool{1});
}

Variant::Variant(bool flag) { Wrap(GDEXTENSION_VARIANT_TYPE_BOOL, Raw(), &flag); }
Variant::Variant(int64_t integer) { Wrap(GDEXTENSION_VARIANT_TYPE_INT, Raw(), &integer); }
Variant::Variant(double number) { Wrap(GDEXTENSION_VARIANT_TYPE_FLOAT, Raw(), &number); }
Variant::Variant(Vector3 vector) { Wrap(GDEXTENSION_VARIANT_TYPE_VECTOR3, Raw(), &vector); }
Variant::Variant(Transform3D transform) { Wrap(GDEXTENSION_VARIANT_TYPE_TRANSFORM3D, Raw(), &transform); }
Variant::Variant(const Variant& other) { GODOT(VariantNewCopy, "variant_new_copy")(Raw(), other.Raw()); }
Variant::~Variant() { GODOT(VariantDestroy, "variant_destroy")(Raw()); }

Variant::Variant(std::string_view text) : Variant(Empty(GDEXTENSION_VARIANT_TYPE_STRING)) {
  if (text.empty()) return;
  GODOT(StringNewWithUtf8CharsAndLen2, "string_new_with_utf8_chars_and_len2")(
      InsideOf(GDEXTENSION_VARIANT_TYPE_STRING, Raw()), text.data(), std::ssize(text));
}

Variant Variant::Empty(GDExtensionVariantType type) {
  Variant made;
  GDExtensionCallError error{};
  GODOT(VariantConstruct, "variant_construct")(type, made.Raw(), nullptr, 0, &error);
  return made;
}

GDExtensionVariantType Variant::Type() const { return GODOT(VariantGetType, "variant_get_type")(Raw()); }

template <class Plain>
Plain Variant::As(GDExtensionVariantType type, const char* name) const {
  if (Type() != type) throw std::invalid_argument(std::string("an argument must be ") + name);
  return *static_cast<const Plain*>(InsideOf(type, Raw()));
}

int64_t Variant::AsInteger() const {
  if (Type() == GDEXTENSION_VARIANT_TYPE_BOOL) return As<bool>(Type(), "") ? 1 : 0;
  return As<int64_t>(GDEXTENSION_VARIANT_TYPE_INT, "an int");
}

double Variant::AsNumber() const { return As<double>(GDEXTENSION_VARIANT_TYPE_FLOAT, "a float"); }
Vector3 Variant::AsVector() const { return As<Vector3>(GDEXTENSION_VARIANT_TYPE_VECTOR3, "a Vector3"); }
Transform3D Variant::AsTransform() const {
  return As<Transform3D>(GDEXTENSION_VARIANT_TYPE_TRANSFORM3D, "a Transform3D");
}

std::string Variant::AsText() const {
  const Variant string = Empty(GDEXTENSION_VARIANT_TYPE_STRING);
  void* inside = InsideOf(GDEXTENSION_VARIANT_TYPE_STRING, string.Raw());
  GODOT(VariantStringify, "variant_stringify")(Raw(), inside);
  const auto encode = GODOT(StringToUtf8Chars, "string_to_utf8_chars");
  std::string text(encode(inside, nullptr, 0), '\0');
  encode(inside, text.data(), std::ssize(text));
  return text;
}

Variant Variant::Call(Name& method, const Variant* argument) const {
  Variant result;
  GDExtensionCallError error{};
  const GDExtensionConstVariantPtr raw = argument;
  GODOT(VariantCall, "variant_call")(Raw(), method.Raw(), &raw, argument != nullptr ? 1 : 0, result.Raw(),
                                     &error);
  if (error.error != GDEXTENSION_CALL_OK)
    throw std::invalid_argument("a value has a type that Throng cannot send");
  return result;
}

size_t Variant::Size() const {
  static Name size("size");
  return static_cast<size_t>(Call(size).AsInteger());
}

Variant Variant::Keys() const {
  static Name keys("keys");
  return Call(keys);
}

void Variant::Append(const Variant& value) {
  static Name push_back("push_back");
  Call(push_back, &value);
}

Variant Variant::At(const Variant& key) const {
  Variant found;
  GDExtensionBool is_valid = 0;
  GODOT(VariantGet, "variant_get")(Raw(), key.Raw(), found.Raw(), &is_valid);
  return found;
}

void Variant::Set(const Variant& key, const Variant& value) {
  GDExtensionBool is_valid = 0;
  GODOT(VariantSet, "variant_set")(Raw(), key.Raw(), value.Raw(), &is_valid);
}

void* Variant::ResizePacked(size_t size) {
  static Name resize("resize");
  const Variant count(static_cast<int64_t>(size));
  Call(resize, &count);
  if (size == 0) return nullptr;
  void* array = InsideOf(Type(), Raw());
  if (Type() == GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY)
    return GODOT(PackedByteArrayOperatorIndex, "packed_byte_array_operator_index")(array, 0);
  if (Type() == GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT32_ARRAY)
    return GODOT(PackedFloat32ArrayOperatorIndex, "packed_float32_array_operator_index")(array, 0);
  if (Type() == GDEXTENSION_VARIANT_TYPE_PACKED_VECTOR3_ARRAY)
    return GODOT(PackedVector3ArrayOperatorIndex, "packed_vector3_array_operator_index")(array, 0);
  throw std::invalid_argument("an argument must be a packed array");
}

}  // namespace throng::godot
