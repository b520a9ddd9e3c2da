#include "server/scripting/api/request_options.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/base/overloaded.h"
#include "common/values/json.h"
#include "server/scripting/api/options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr auto kMethods = std::to_array<std::string_view>({"GET", "POST", "PUT", "PATCH", "DELETE"});
constexpr size_t kMaxPathBytes = 4096;
constexpr int64_t kRequestCost = 400;

// What is left of a body's bytes, by an estimate that is never too high. It spares writing one that is far
// too long.
class BodyCheck {
 public:
  explicit BodyCheck(lua_State* lua) : lua_(lua) {}

  void Take(const Value& value) {
    Spend(1);
    std::visit(Overloaded{[&](const std::string& text) { TakeText(text); },
                          [&](double number) { TakeNumber(number); },
                          [&](const Triple& axes) {
                            for (const double axis : axes) TakeNumber(axis);
                          },
                          [&](const List& list) {
                            for (const Value& element : list) Take(element);
                          },
                          [&](const Record& record) {
                            for (const auto& [name, field] : record) {
                              Spend(name.size());
                              Take(field);
                            }
                          },
                          [](const auto& /*always_sound*/) {}},
               value);
  }

  void Spend(size_t bytes) {
    if (bytes > left_)
      Fail(lua_, "the Body is more than " + std::to_string(kMaxBodyBytes) + " bytes of JSON");
    left_ -= bytes;
  }

 private:
  void TakeText(const std::string& text) {
    Spend(text.size());
    if (!IsUtf8(text)) Fail(lua_, "the Body has text that is not UTF-8: " + Quote(text));
  }
  void TakeNumber(double number) const {
    if (!std::isfinite(number)) Fail(lua_, "the Body has a number that is not finite");
  }

  lua_State* lua_;
  size_t left_ = kMaxBodyBytes;
};

std::string CheckBody(lua_State* lua) {
  const Value body = CheckJson(lua, -1);
  BodyCheck(lua).Take(body);
  std::string text = body == Value{List{}} && !IsFromJson(lua, -1) ? "{}" : WriteJson(ValueToJson(body));
  BodyCheck(lua).Spend(text.size());
  Sandbox::Charge(lua, std::ssize(text));
  return text;
}

std::string Escaped(lua_State* lua, const Value& value, const std::string& what) {
  const auto* given = std::get_if<std::string>(&value);
  if (given == nullptr && !std::holds_alternative<int64_t>(value) && !std::holds_alternative<double>(value) &&
      !std::holds_alternative<bool>(value))
    Fail(lua, what + " must be text, a number or a boolean");
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const char c : given != nullptr ? *given : WriteJson(ValueToJson(value))) {
    const bool is_plain = IsBetween(c, 'a', 'z') || IsBetween(c, 'A', 'Z') || IsBetween(c, '0', '9') ||
                          std::string_view("-._~").find(c) != std::string_view::npos;
    const auto byte = static_cast<unsigned char>(c);
    escaped += is_plain ? std::string{c} : std::string{'%', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return escaped;
}

void Extend(lua_State* lua, std::string& path, const std::string& more) {
  path += more;
  if (path.size() > kMaxPathBytes)
    Fail(lua, "the Path and the Query come to more than " + std::to_string(kMaxPathBytes) + " bytes");
}

std::string CheckPath(lua_State* lua) {
  Value given = CheckValue(lua, -1);
  if (given == Value{List{}}) Fail(lua, "the Path is an empty list; is a segment nil?");
  bool ends_in_slash = false;
  if (const auto* text = std::get_if<std::string>(&given)) {
    if (text->find_first_of("?#") != std::string::npos)
      Fail(lua, "a Path as text has no ? or #; give a Query");
    ends_in_slash = text->ends_with('/');
    List segments;
    for (const auto segment : std::views::split(*text, '/')) {
      if (!segment.empty()) segments.emplace_back(std::string(segment.begin(), segment.end()));
    }
    given = std::move(segments);
  }
  const auto* segments = std::get_if<List>(&given);
  if (segments == nullptr) Fail(lua, "the Path must be text, or a list of its segments");
  std::string path;
  for (const Value& segment : *segments) {
    const std::string escaped = Escaped(lua, segment, "a segment of the Path");
    if (escaped.empty() || escaped == "." || escaped == "..")
      Fail(lua, "a segment of the Path cannot be " + Quote(escaped));
    Extend(lua, path, "/" + escaped);
  }
  return ends_in_slash ? path + "/" : path;
}

}  // namespace

BackendRequest CheckRequestOptions(lua_State* lua, int index) {
  Sandbox::Charge(lua, kRequestCost);
  const Options options(lua, index, {"Method", "Path", "Query", "Body", "Order"});
  BackendRequest request;
  if (options.Push("Path")) request.path = CheckPath(lua);
  if (options.Push("Query")) {
    char separator = '?';
    for (const auto& [name, value] : CheckRecord(lua, -1, "the Query")) {
      Extend(lua, request.path,
             std::exchange(separator, '&') + Escaped(lua, name, "") + "=" +
                 Escaped(lua, value, "a value of the Query"));
    }
  }
  if (options.Push("Body")) request.body = CheckBody(lua);
  if (options.Push("Order")) request.order = Escaped(lua, CheckValue(lua, -1), "the Order");

  request.method = request.body.empty() ? "GET" : "POST";
  if (options.Push("Method")) {
    const auto* const method = std::ranges::find(kMethods, Fold(TextAt(lua, -1)), Fold);
    if (method == kMethods.end()) Fail(lua, "the Method must be GET, POST, PUT, PATCH or DELETE");
    request.method = *method;
  }
  if (request.method == "GET" && !request.body.empty()) Fail(lua, "a GET has no Body; give a Query");
  return request;
}

}  // namespace throng
