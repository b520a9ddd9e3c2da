#include <fog_pars_fragment>

varying vec3 colour;

void main() {
  gl_FragColor = vec4(colour, 1.0);
  #include <colorspace_fragment>
  #include <fog_fragment>
}
