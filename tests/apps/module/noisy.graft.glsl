#include "lygia/generative/snoise.glsl"

void vertex( inout Vertex v ) {
	v.position += 0.1 * snoise( v.position ) * snoise( vec4( v.position, 1.0 ) );
}

void surface( inout Surface s ) {
	if ( snoise( s.localPosition ) < 0.0 ) discard;
}
