// Raised stripes that move along the mesh. The slots are `vertex`, `world`, `surface`, `light` and `finish`.

// Uniforms are set while you draw. An initialiser is the default.
uniform float time;
layout( min = 1.0, max = 10.0 ) uniform float stripes = 3.0;
layout( color ) uniform vec3 stripeColor = vec3( 1.0, 0.1, 0.015 );

float wave( float height ) {
	return sin( ( height * stripes - time ) * 6.2832 );
}

// Normals and shadows follow what this does.
#pragma normals( 0.005 )
void vertex( inout Vertex v ) {
	v.position += v.normal * 0.02 * wave( v.position.y );
}

void surface( inout Surface s ) {
	s.color.rgb = mix( s.color.rgb, stripeColor, smoothstep( - 0.1, 0.1, wave( s.localPosition.y ) ) );
}
