varying vec2 offset;
varying float strength;

void main() {
  gl_FragColor = vec4(0.13, 0.1, 0.24, strength * (1.0 - smoothstep(0.45, 1.0, length(offset))) * (0.8 - 0.25 * offset.x));
}
