#pragma normals( 0.01 )

float reach = 0.0;

void vertex( inout Vertex v ) {
	v.position += 0.1 * v.normal * sin( 6.0 * v.position.y );
	v.uv *= 2.0;
}

void surface( inout Surface s ) {
	s.roughness = 0.7;
	s.metalness = 0.2 * s.roughness;
	s.emissive.b += 0.2 * dot( s.viewDirection, s.normal );
	s.normal.x += 0.3;
}

void light( inout Light l ) {
	if ( l.kind != DIRECTIONAL_LIGHT ) reach += l.attenuation;
	l.color.g *= max( l.direction.y, 0.2 );
}

void finish( inout Pixel p ) {
	p.color.r += reach;
}
