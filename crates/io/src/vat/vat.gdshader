// Plays the rigid vertex-animation textures that flinders wrote, in Godot 4.
// Import the two images without compression or mipmaps, and the mesh without compression or LODs. Take `frames` and
// the mesh's custom AABB from the .vat.json file, and animate `frame`, which counts from 0.
shader_type spatial;

uniform sampler2D positions : filter_nearest, repeat_disable;
uniform sampler2D rotations : filter_nearest, repeat_disable;
uniform float frames = 1.0;
uniform float frame = 0.0;
uniform vec4 color : source_color = vec4(1.0);
uniform sampler2D color_texture : source_color, hint_default_white;

vec3 turn(vec4 q, vec3 v) {
	return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void vertex() {
	float now = clamp(frame, 0.0, frames - 1.0);
	vec2 before = UV2 + vec2(0.0, floor(now) / frames);
	vec2 after = UV2 + vec2(0.0, ceil(now) / frames);
	vec4 from = textureLod(positions, before, 0.0);
	vec4 to = textureLod(positions, after, 0.0);
	// What appears or disappears does so at once.
	float share = from.w * to.w > 0.0 ? fract(now) : step(0.5, fract(now));
	vec4 place = mix(from, to, share);
	from = textureLod(rotations, before, 0.0);
	to = textureLod(rotations, after, 0.0);
	vec4 rotation = normalize(mix(from, dot(from, to) < 0.0 ? -to : to, share));
	VERTEX = place.xyz + place.w * turn(rotation, VERTEX);
	NORMAL = turn(rotation, NORMAL);
}

void fragment() {
	ALBEDO = color.rgb * texture(color_texture, UV).rgb;
	ROUGHNESS = 0.7;
}
