// A patch on the floor for each figure, drawn out away from the sun.
uniform vec3 sun;
attribute vec4 place;
attribute vec4 gait;
attribute vec4 action;
varying vec2 offset;
varying float strength;

void main() {
  vec2 away = -normalize(sun.xy);
  vec2 point = away * (position.x * 1.35 + 0.95) + vec2(-away.y, away.x) * position.y * 0.46;
  vec4 seen = viewMatrix * vec4(place.xy + point * gait.z, action.w + 0.03, 1.0);
  offset = position.xy;
  strength = 0.5 * (1.0 - smoothstep(30.0, 220.0, -seen.z));
  gl_Position = projectionMatrix * seen;
}
