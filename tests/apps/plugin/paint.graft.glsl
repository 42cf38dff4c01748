#include "./lib/blue.glsl"

uniform float red = 0.2;
uniform float green = 0.4;

void finish( inout Pixel p ) {
	p.color.rgb = vec3( red, green, blue() );
}
