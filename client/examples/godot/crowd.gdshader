shader_type spatial;

varying vec3 colour;

void vertex() {
	VERTEX.y += 0.85;
	colour = 0.55 + 0.4 * cos(TAU * (INSTANCE_CUSTOM.x + vec3(0.0, 0.33, 0.67)));
}

void fragment() {
	ALBEDO = colour;
}
