#include "../../fixtures/dissolve/noise.glsl"

layout( min = 0.0, max = 1.0, step = 0.01 ) uniform float progress = 0.45;
layout( color ) uniform vec3 edge = vec3( 1.0, 0.2, 0.02 );

void surface( inout Surface s ) {
	float fuel = noise( 4.0 * s.localPosition ) - progress;
	if ( fuel < 0.0 ) discard;
	s.emissive += 4.0 * edge * ( 1.0 - smoothstep( 0.0, 0.05, fuel ) );
}
