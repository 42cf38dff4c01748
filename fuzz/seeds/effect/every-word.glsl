#pragma normals( 0.01 )
#pragma needs( instancing, !fog )
#ifndef COUNT
#define COUNT 2
#endif
#define saturate( x ) clamp( x, 0.0, 1.0 )
precision highp float;
struct Lamp { vec3 at; float power[ 2 ]; };
const float PI = 3.14, HALF = 0.5;
layout( min = 0, max = 2.0 * PI, step = 0.1 ) uniform float time = 1.0, phase;
layout( color ) uniform vec3 tint = vec3( HALF );
uniform Lamp lamps[ COUNT ];
uniform float sizes[] = float[]( 1.0, 2.0 );
uniform sampler2D mask;
uniform highp sampler3D volume;
attribute vec2 uv1;
attribute vec4 color;
varying vec3 vPlace;
flat varying int vIndex;
float total = 0.0;
float wave( float x );
void bend( inout Vertex v, const in float by ) { v.position.x += by * wave( v.position.y ); }
float wave( float x ) { float SCALE = sizes[ 1 ]; return sin( SCALE * x + time ); }
void vertex( inout Vertex v ) {
	bend( v, color.r );
	v.uv += uv1;
	vIndex = v.instance + gl_VertexID;
	total += 1.0;
}
void world( inout World w ) {
	w.position += w.normal * total + modelMatrix[ 3 ].xyz;
	w.normal = cameraPosition - w.localPosition;
	vPlace = w.position;
}
void surface( inout Surface s ) {
	if ( texture2D( mask, s.uv ).r < phase ) discard;
	s.color.rgb *= tint * fwidth( vPlace ) * float( vIndex );
	s.emissive = texture( volume, s.worldPosition ).rgb;
	s.normal += s.viewDirection;
	s.roughness = saturate( s.depth );
}
void light( inout Light l ) {
	if ( l.kind == SPOT_LIGHT ) total = max( total, l.attenuation );
	l.color *= dot( l.normal, l.direction ) * lamps[ 0 ].power[ 1 ];
}
void finish( inout Pixel p ) {
	p.color = projectionMatrix * viewMatrix * p.color * total;
}
