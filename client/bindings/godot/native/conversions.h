// Between the structs of throng.h and Godot's types. Throng's (x, y, z) is Godot's (x, z, -y), and an actor
// faces its own -Z.
#pragma once

#include <throng.h>

#include <deque>
#include <vector>

#include "client/bindings/godot/native/variant.h"

namespace throng::godot {

Vector3 ToGodot(const throng_vector& vector);
// Upright, whatever its pitch.
Transform3D ToGodot(const throng_pose& pose);
// A corner of a collider, from around an actor that faces +X.
Vector3 LocalToGodot(const throng_vector& corner);

// Each struct becomes a dictionary with its fields' names.
Variant ToGodot(const throng_value& value);
Variant ToGodot(const throng_actor_view& view);
Variant ToGodot(const throng_montage& montage);
Variant ToGodot(const throng_join_progress& progress);
Variant ToGodot(const throng_geometry& geometry);
Variant ToGodot(const throng_hit& hit);
Variant FieldOf(const throng_event& event, std::string_view name);

// Holds what the arguments of one call point to. Nil gives a null pointer.
class Arguments {
 public:
  const char* Text(const Variant& text);
  const throng_vector* Vector(const Variant& vector);
  const throng_pose* Pose(const Variant& transform);
  const throng_value* Value(const Variant& value, int depth = 0);
  const throng_target* Target(const Variant& dictionary);

 private:
  std::deque<std::string> texts_;
  std::deque<std::vector<throng_vector>> vectors_;
  std::deque<std::vector<throng_value>> values_;
  std::vector<throng_actor> actors_;
  throng_pose pose_{};
  throng_target target_{};
};

}  // namespace throng::godot
