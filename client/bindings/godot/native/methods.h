// The methods of ThrongHandle, which is one throng_client. throng_client.gd gives them their types and their
// names.
#pragma once

#include <throng.hpp>

#include "client/bindings/godot/native/conversions.h"

namespace throng::godot {

struct Handle {
  Client client;
  const throng_event* event = nullptr;  // the last that was polled
  std::vector<throng_actor_view> views;

  // Of the last call that could fail.
  throng_status status = THRONG_OK;
  std::string message;

  // Returns whether it is good.
  bool Note(throng_status outcome) {
    status = outcome;
    message = outcome == THRONG_OK ? "" : throng_error_message();
    return outcome == THRONG_OK;
  }
};

struct MethodCall {
  Handle& handle;
  std::span<const Variant* const> given;
  Arguments kept;

  const Variant& Next();
};

struct Method {
  const char* name;
  Variant (*run)(MethodCall& call);
};

std::span<const Method> Methods();

}  // namespace throng::godot
