// A packed edit of anything but an array is the packed value. That of an array, in two-byte numbers:
//   keep       65535 for none
//   runs       to the end, in rising order: the first index, a count, and that many packed elements
#include "common/values/edit.h"

namespace throng {
namespace {

constexpr uint16_t kKeepAll = UINT16_MAX;
static_assert(kMaxArrayLength < kKeepAll);

bool TakeRun(const ValueType& type, std::string_view& bytes, size_t first, size_t count, Edit& edit) {
  if (count == 0 || first + count > type.max_length) return false;
  if (!edit.elements.empty() && first <= edit.elements.rbegin()->first) return false;
  for (size_t index = first; index < first + count; ++index) {
    const std::optional<std::string_view> element = TakePacked(ElementOf(type), bytes);
    if (!element) return false;
    edit.elements.emplace_hint(edit.elements.end(), static_cast<uint16_t>(index), *element);
  }
  return true;
}

}  // namespace

Edit Edit::Whole(const ValueType& type, std::string_view packed) {
  if (!type.IsArray()) return {.elements = {{0, Packed(packed)}}};
  const size_t length = TakeCount(packed).value_or(0);
  Edit edit{.keep = static_cast<uint16_t>(length)};
  TakeRun(type, packed, 0, length, edit);
  return edit;
}

void Edit::Merge(Edit later) {
  if (later.keep) {
    elements.erase(elements.lower_bound(*later.keep), elements.end());
    keep = static_cast<uint16_t>(Kept(*later.keep));
  }
  for (auto& [index, value] : later.elements) elements[index] = std::move(value);
}

Result<Edit> MakeEdit(const ValueType& type, const Value& value) {
  const Result<Packed> packed = Store(type, value);
  if (!packed) return packed.GetError();
  return Edit::Whole(type, *packed);
}

Result<Edit> MakeEdit(const ValueType& type, size_t index, const Value& element) {
  if (!type.IsArray()) return Error{type.name + " is not an array"};
  if (index >= type.max_length)
    return Error{type.name + " must have at most " + std::to_string(type.max_length) + " elements"};
  Result<Packed> packed = Store(ElementOf(type), element);
  if (!packed) return Error{type.name + "[]" + packed.GetError().message};
  return Edit{.elements = {{static_cast<uint16_t>(index), std::move(*packed)}}};
}

std::string PackEdit(const ValueType& type, const Edit& edit) {
  if (!type.IsArray()) return edit.elements.at(0);
  std::string bytes;
  AppendCount(bytes, edit.keep.value_or(kKeepAll));
  for (auto element = edit.elements.begin(); element != edit.elements.end();) {
    const size_t first = element->first;
    size_t count = 0;
    std::string run;
    for (; element != edit.elements.end() && element->first == first + count; ++element, ++count)
      run += element->second;
    AppendCount(bytes, first);
    AppendCount(bytes, count);
    bytes += run;
  }
  return bytes;
}

std::optional<Edit> UnpackEdit(const ValueType& type, std::string_view bytes) {
  if (!type.IsArray()) return IsValid(type, bytes) ? std::optional(Edit::Whole(type, bytes)) : std::nullopt;
  const std::optional<size_t> keep = TakeCount(bytes);
  if (!keep) return std::nullopt;
  Edit edit;
  if (*keep != kKeepAll) edit.keep = static_cast<uint16_t>(*keep);
  while (!bytes.empty()) {
    const std::optional<size_t> first = TakeCount(bytes);
    const std::optional<size_t> count = TakeCount(bytes);
    if (!first || !count || !TakeRun(type, bytes, *first, *count, edit)) return std::nullopt;
  }
  return edit;
}

}  // namespace throng
