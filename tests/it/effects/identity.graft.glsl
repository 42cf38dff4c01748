// Reads every field, and writes back each that can be written. With a `gain` of 1 it must change nothing.
uniform float gain = 1.0;

// 1 for a `gain` of 1, unless a field is not a number. No compiler can see that.
float after( vec3 read ) {
	return gain + ( gain - 1.0 ) * 0.01 * sin( read.x + read.y + read.z );
}

void vertex( inout Vertex v ) {
	float same = after( vec3( v.instance ) );
	v.position *= same;
	v.normal *= same;
	v.uv *= same;
	v.pointSize *= same;
}

void world( inout World w ) {
	w.position += ( 1.0 - after( w.localPosition + vec3( w.uv, w.instance ) ) ) * 0.2;
	w.normal *= gain;
}

void surface( inout Surface s ) {
	vec3 screen = vec3( s.fragCoord + s.pointCoord, s.frontFacing );
	float same = after( vec3( s.uv, s.depth ) + s.localPosition + s.worldPosition + s.viewDirection + screen );
	if ( same < 0.0 ) discard;
	s.color *= same;
	s.emissive *= same;
	s.normal *= same;
	s.roughness *= same;
	s.metalness *= same;
}

void light( inout Light l ) {
	l.color *= after( l.direction + l.normal + l.attenuation + float( l.kind ) );
}

void finish( inout Pixel p ) {
	vec3 screen = vec3( p.fragCoord + p.pointCoord, p.frontFacing );
	p.color *= after( vec3( p.uv, p.depth ) + p.normal + p.localPosition + p.worldPosition + p.viewDirection + screen );
}
