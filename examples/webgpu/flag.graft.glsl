// A flag whose pole is at `uv.x` = 0.
#pragma normals( 0.01 )

uniform float time;
layout( color ) uniform vec3 stripe = vec3( 0.9, 0.05, 0.02 );

void vertex( inout Vertex v ) {
	float fromPole = v.position.x + 1.5;
	v.position.z += 0.1 * fromPole * sin( 3.0 * fromPole + 1.5 * v.position.y - 3.0 * time );
}

void surface( inout Surface s ) {
	float tooth = abs( fract( 3.0 * s.uv.y ) - 0.5 );
	if ( s.uv.x > 0.75 + 0.5 * tooth ) discard;
	if ( tooth < 0.25 ) s.color.rgb = stripe;
}
