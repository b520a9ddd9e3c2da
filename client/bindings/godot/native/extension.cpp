// Registers the class ThrongHandle with Godot.
#include <throng_godot_export.h>

#include <exception>

#include "client/bindings/godot/native/methods.h"

namespace throng::godot {
namespace {

GDExtensionInterfaceGetProcAddress find_function;
GDExtensionClassLibraryPtr library;

template <class Function>
Function Find(const char* name) {
  return reinterpret_cast<Function>(find_function(name));
}

Name& ClassName() {
  static Name name("ThrongHandle");
  return name;
}

Name& ParentName() {
  static Name name("RefCounted");
  return name;
}

GDExtensionObjectPtr Create(void* /*data*/, GDExtensionBool /*notifies*/) {
  GDExtensionObjectPtr object =
      Find<GDExtensionInterfaceClassdbConstructObject2>("classdb_construct_object2")(ParentName().Raw());
  Find<GDExtensionInterfaceObjectSetInstance>("object_set_instance")(object, ClassName().Raw(), new Handle);
  return object;
}

void Free(void* /*data*/, GDExtensionClassInstancePtr handle) { delete static_cast<Handle*>(handle); }

void Run(void* method, GDExtensionClassInstancePtr instance, const GDExtensionConstVariantPtr* arguments,
         GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError* /*error*/) {
  Handle& handle = *static_cast<Handle*>(instance);
  try {
    MethodCall call{handle, {reinterpret_cast<const Variant* const*>(arguments), static_cast<size_t>(count)}};
    *static_cast<Variant*>(result) = static_cast<const Method*>(method)->run(call);
  } catch (const std::exception& error) {
    handle.status = THRONG_ERROR_INVALID;
    handle.message = error.what();
  }
}

void Register(void* /*data*/, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  const GDExtensionClassCreationInfo5 description{
      .is_exposed = 1, .create_instance_func = Create, .free_instance_func = Free};
  Find<GDExtensionInterfaceClassdbRegisterExtensionClass5>("classdb_register_extension_class5")(
      library, ClassName().Raw(), ParentName().Raw(), &description);

  constexpr uint32_t kNilIsAnyVariant = 1 << 17;
  Name none("");
  void* empty_string = nullptr;
  GDExtensionPropertyInfo any{.name = none.Raw(),
                              .class_name = none.Raw(),
                              .hint_string = static_cast<void*>(&empty_string),
                              .usage = kNilIsAnyVariant};
  for (const Method& method : Methods()) {
    Name name(method.name);
    const GDExtensionClassMethodInfo info{
        .name = name.Raw(),
        .method_userdata = const_cast<Method*>(&method),
        .call_func = Run,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = 1,
        .return_value_info = &any};
    Find<GDExtensionInterfaceClassdbRegisterExtensionClassMethod>("classdb_register_extension_class_method")(
        library, ClassName().Raw(), &info);
  }
}

void Unregister(void* /*data*/, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  Find<GDExtensionInterfaceClassdbUnregisterExtensionClass>("classdb_unregister_extension_class")(
      library, ClassName().Raw());
}

}  // namespace

extern "C" THRONG_GODOT_EXPORT GDExtensionBool LoadThrong(GDExtensionInterfaceGetProcAddress get,
                                                          GDExtensionClassLibraryPtr own,
                                                          GDExtensionInitialization* initialization) {
  find_function = get;
  library = own;
  LoadInterface(get);
  *initialization = {GDEXTENSION_INITIALIZATION_SCENE, nullptr, Register, Unregister};
  return 1;
}

}  // namespace throng::godot
