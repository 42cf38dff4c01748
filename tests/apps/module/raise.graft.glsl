layout( min = 0.0, max = 2.0 ) uniform float rise = 0.5;
layout( color ) uniform vec3 tint = vec3( 1.0, 0.0, 0.0 );

void world( inout World w ) {
	w.position.z += rise;
}

void surface( inout Surface s ) {
	s.color.rgb *= tint;
}
