// One figure for each instance: posed, coloured by its seed, and lit.
#include <fog_pars_vertex>

uniform vec3 sun;
attribute vec2 part;    // its limb and its paint, as in figure.ts
attribute vec4 place;   // position, and yaw
attribute vec4 gait;    // the stride's phase and size, the figure's size, and its seed
attribute vec4 action;  // the right arm's lift, the twist, the lean, and the height of the floor below
varying vec3 colour;

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

vec3 hue(float share, float saturation, float value) {
  vec3 pure = clamp(abs(fract(share + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
  return value * mix(vec3(1.0), pure, saturation);
}

vec3 paint(float kind, vec4 dice) {
  if (kind < 0.5) return hue(dice.x, 0.6 + 0.38 * dice.y, 0.35 + 0.6 * dice.z);
  if (kind < 1.5) return mix(vec3(0.2, 0.085, 0.04), vec3(0.9, 0.56, 0.38), sqrt(dice.w));
  if (kind < 2.5) return hue(0.55 + 0.6 * dice.z, 0.55, 0.05 + 0.12 * dice.y);
  if (kind < 3.5) return hue(0.03 + 0.07 * dice.z, 0.85, 0.015 + 0.6 * pow(dice.y * dice.w, 2.0));
  return kind < 4.5 ? vec3(0.07, 0.035, 0.02) : vec3(0.75, 0.8, 0.9);
}

void main() {
  vec4 dice = fract(gait.w * vec4(1.0, 37.3, 141.7, 613.1));
  vec3 point = position;
  vec3 facing = normal;

  bool isArm = abs(part.x) > 1.5;
  float swing = sign(part.x) * sin(gait.x) * gait.y * (isArm ? -0.8 : 0.75) + (part.x < -1.5 ? action.x : 0.0);
  vec2 joint = vec2(0.0, isArm ? 1.33 : 0.8);
  point.xz = turn(swing) * (point.xz - joint) + joint;
  facing.xz = turn(swing) * facing.xz;

  mat2 lean = turn(-action.z - 0.14 * gait.y);
  point.xz = lean * point.xz;
  facing.xz = lean * facing.xz;
  point.z += 0.05 * gait.y * (abs(cos(gait.x)) - 0.7) + 0.15 * abs(sin(action.z));
  point.xy = turn(place.w + action.y) * point.xy;
  facing.xy = turn(place.w + action.y) * facing.xy;

  vec3 sky = mix(vec3(0.3, 0.22, 0.2), vec3(0.5, 0.56, 0.78), 0.5 + 0.5 * facing.z) * (0.62 + 0.28 * position.z);
  colour = paint(part.y, dice) * (sky + vec3(1.25, 0.95, 0.62) * max(dot(facing, sun), 0.0));

  vec4 mvPosition = viewMatrix * vec4(place.xyz + point * gait.z * (0.92 + 0.14 * dice.z), 1.0);
  gl_Position = projectionMatrix * mvPosition;
  #include <fog_vertex>
}
