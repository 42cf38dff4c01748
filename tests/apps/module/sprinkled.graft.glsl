attribute float lift;
uniform vec3 tints[ 2 ] = vec3[]( vec3( 1.0, 0.0, 0.0 ), vec3( 0.0 ) );

void vertex( inout Vertex v ) {
	v.position.y += lift;
}

void surface( inout Surface s ) {
	s.color.rgb *= tints[ 0 ] + tints[ 1 ];
}
