// Godot's Variant, over the C interface of GDExtension. The addon needs no more of the engine than this.
#pragma once

#include <gdextension_interface.h>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace throng::godot {

// Before anything else here.
void LoadInterface(GDExtensionInterfaceGetProcAddress get);

// Godot keeps it for good.
class Name {
 public:
  explicit Name(const char* text);
  void* Raw() { return static_cast<void*>(&handle_); }

 private:
  void* handle_ = nullptr;
};

// As in a build of Godot with single precision.
struct Vector3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

struct Transform3D {
  std::array<Vector3, 3> rows;
  Vector3 origin;
};

// A getter throws std::invalid_argument if the type is another.
class Variant {
 public:
  Variant() = default;
  Variant(bool flag);
  Variant(int64_t integer);
  Variant(double number);
  Variant(std::string_view text);
  Variant(const char* text) : Variant(text != nullptr ? Variant(std::string_view(text)) : Variant()) {}
  Variant(Vector3 vector);
  Variant(Transform3D transform);
  Variant(const Variant& other);
  Variant& operator=(Variant other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Variant();

  // An empty array or dictionary, say.
  static Variant Empty(GDExtensionVariantType type);

  GDExtensionVariantType Type() const;
  bool IsNil() const { return Type() == GDEXTENSION_VARIANT_TYPE_NIL; }
  int64_t AsInteger() const;
  double AsNumber() const;
  std::string AsText() const;
  Vector3 AsVector() const;
  Transform3D AsTransform() const;

  // Of any array or dictionary. What is missing is nil.
  size_t Size() const;
  Variant At(const Variant& key) const;
  Variant Keys() const;
  void Set(const Variant& key, const Variant& value);
  void Append(const Variant& value);

  // Of a packed array of bytes, floats or vectors.
  template <class Item>
  std::span<Item> Resize(size_t size) {
    return {static_cast<Item*>(ResizePacked(size)), size};
  }

 private:
  template <class Plain>
  Plain As(GDExtensionVariantType type, const char* name) const;
  Variant Call(Name& method, const Variant* argument = nullptr) const;
  void* ResizePacked(size_t size);
  void* Raw() const { return bytes_.data(); }

  alignas(8) mutable std::array<std::byte, 24> bytes_{};  // zeros are nil
};

}  // namespace throng::godot
