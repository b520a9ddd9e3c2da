// For C++17: a client that frees itself, and values that are short to write. It converts to the handle, so
// all else is throng.h.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "throng.h"

namespace throng {  // NOLINT(modernize-concat-nested-namespaces): an inline one needs C++20 for that
inline namespace v1 {

class Client {
 public:
  // The client that it had, if any, is destroyed.
  [[nodiscard]] throng_status Connect(const char* server, const char* token = nullptr,
                                      const char* server_key = nullptr, uint32_t flags = 0) {
    throng_client* made = nullptr;
    const throng_status status = throng_client_connect(server, token, server_key, flags, &made);
    handle_.reset(made);
    return status;
  }

  // Updates, and then calls `handle` with each const throng_event&.
  template <class Handler>
  throng_status Update(Handler&& handle) {
    const throng_status status = throng_client_update(*this);
    while (const throng_event* event = throng_client_poll(*this)) handle(*event);
    return status;
  }

  // It lasts until the next call.
  const std::vector<throng_actor_view>& ReadActors(int32_t least_level = THRONG_BACKGROUND) {
    actors_.resize(throng_client_read_actors(*this, least_level, nullptr, 0, 0));
    throng_client_read_actors(*this, least_level, actors_.data(), actors_.size(), sizeof(throng_actor_view));
    return actors_;
  }

  operator throng_client*() const { return handle_.get(); }

 private:
  struct Destroy {
    void operator()(throng_client* client) const { throng_client_destroy(client); }
  };

  std::unique_ptr<throng_client, Destroy> handle_;
  std::vector<throng_actor_view> actors_;
};

// It would be freed twice.
void throng_client_destroy(const Client&) = delete;  // NOLINT(readability-identifier-naming)

// A value only points to its text and its items.
namespace value {

inline throng_value Of(int32_t kind, int64_t integer = 0) {
  throng_value made{};
  made.kind = kind;
  made.integer = integer;
  return made;
}

inline throng_value Bool(bool flag) { return Of(THRONG_VALUE_BOOL, flag ? 1 : 0); }
inline throng_value Int(int64_t integer) { return Of(THRONG_VALUE_INT, integer); }
inline throng_value Actor(throng_actor actor) { return Of(THRONG_VALUE_ACTOR, actor); }

inline throng_value Number(double number) {
  throng_value made = Of(THRONG_VALUE_NUMBER);
  made.number = number;
  return made;
}

inline throng_value Vector(throng_vector vector) {
  throng_value made = Of(THRONG_VALUE_VECTOR);
  made.vector = vector;
  return made;
}

inline throng_value Text(std::string_view text) {
  throng_value made = Of(THRONG_VALUE_TEXT);
  made.count = static_cast<uint32_t>(text.size());
  made.text = text.empty() ? nullptr : &text.front();
  return made;
}

inline throng_value List(const throng_value* items, uint32_t count) {
  throng_value made = Of(THRONG_VALUE_LIST);
  made.items = items;
  made.count = count;
  return made;
}

inline throng_value Record(const throng_value* fields, uint32_t count) {
  throng_value made = List(fields, count);
  made.kind = THRONG_VALUE_RECORD;
  return made;
}

inline throng_value Field(const char* name, throng_value field) {
  field.name = name;
  return field;
}

}  // namespace value
}  // namespace v1
}  // namespace throng
