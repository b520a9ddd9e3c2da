#include "common/values/property.h"

#include "common/values/scalar.h"

namespace throng {

// Far levels multiply every bit by thousands of actors.
Result<> CheckLevel(const PropertyDefinition& property) {
  const auto refuse = [](const std::string& what, const std::string& why) {
    return Error{what + " must be in the foreground, because far levels carry only " + why};
  };
  if (property.IsMap() && property.writer != Writer::kServer)
    return Error{"only the server writes a map; have its owner call an RPC"};
  if (property.level == Level::kForeground) return {};
  if (property.visible_to == VisibleTo::kOwner)
    return refuse("an owner-only property", "what every client may see");
  if (property.visible_to == VisibleTo::kAudience)
    return refuse("a property for an audience", "what every client may see");
  switch (property.kind) {
    case ValueKind::kString: return refuse("a string", "values of fixed size");
    case ValueKind::kArray: return refuse("an array", "values of fixed size");
    case ValueKind::kMap: return refuse("a map", "values of fixed size");
    case ValueKind::kStruct: return refuse("a struct", "single compact values");
    case ValueKind::kRotation: return refuse("a rotation", "compact values, such as one angle");
    case ValueKind::kActor: return refuse("an actor reference", "compact values, and it takes 32 bits");
    default: break;
  }
  if (!IsRawFloat(property)) return {};
  return Error{
      "a float or vector outside the foreground needs Min, Max and Step, because far levels are quantised"};
}

}  // namespace throng
