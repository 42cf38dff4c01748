uniform float lean = 0.5;

void vertex( inout Vertex v ) {
	v.position.y *= 1.4;
}

void world( inout World w ) {
	w.position.x += lean * w.localPosition.y + 0.2 * float( w.instance );
}

void surface( inout Surface s ) {
	if ( abs( s.uv.y - 0.5 ) < 0.15 ) discard;
	s.color.rgb *= 0.6 + 0.4 * s.normal;
}
