layout(color) uniform vec3 tint = vec3( 1.0, 0.3, 0.1 );
uniform sampler2D stain;

void world( inout World w ) {
	w.position.y += 0.2;
}

void finish( inout Pixel p ) {
	p.color.rgb = 0.5 * p.color.rgb + 0.5 * tint + texture( stain, p.uv ).rgb;
}
