struct Bead { vec2 at; vec3 tint; int steps[ 2 ]; };

uniform Bead beads[ 2 ] = Bead[ 2 ](
	Bead( vec2( 0.3 ), vec3( 1.0, 0.2, 0.1 ), int[ 2 ]( - 2, 5 ) ),
	Bead( vec2( 0.7 ), vec3( 0.1, 0.4, 1.0 ), int[ 2 ]( 1, 2 ) )
);
uniform float weights[ 3 ] = float[ 3 ]( 0.1, 0.3, 0.5 );
uniform mat3 mixer = mat3( 0.8, 0.1, 0.0, 0.0, 0.7, 0.3, 0.2, 0.0, 0.9 );
uniform mat2 turn = mat2( 0.8, 0.6, - 0.6, 0.8 );
uniform bool isOn = true;
uniform uint mask = 5u;

attribute vec4 absent;

varying mat2 vFrame;
varying vec2 vCorners[ 2 ];
varying float vAbsent;

float total( float values[ 3 ] ) {
	return values[ 0 ] + values[ 1 ] + values[ 2 ];
}

bool split( float value, out float part ) {
	part = mod( value, 0.3 );
	if ( value < 0.0 ) return false;
	part *= 3.0;
	return true;
}

void vertex( inout Vertex v ) {
	vFrame = mat2( v.uv, 1.0 - v.uv );
	vCorners[ 0 ] = v.uv;
	vCorners[ 1 ] = turn * v.uv;
	vAbsent = absent.w;
}

vec3 tile( int number, vec2 at, Pixel p, vec2 slopes ) {
	const float x = 0.25;
	float part = 0.0;
	if ( number == 0 ) {
		Bead bead = beads[ int( at.x > at.y ) ];
		return bead.tint * distance( at, bead.at ) * float( bead.steps[ 0 ] + bead.steps[ 1 ] ) * 0.5;
	}
	if ( number == 1 ) return vec3( weights[ int( at.x * float( weights.length() ) ) ], total( weights ), x );
	if ( number == 2 ) return inverse( mixer ) * vec3( at, 0.5 );
	if ( number == 3 ) return vec3( isOn && split( at.x - 0.5, part ), part, ( mask & uint( 8.0 * at.y ) ) == 1u );
	if ( number == 4 ) return vec3( 0.5 + 20.0 * slopes, at.x );
	if ( number == 5 ) return vec3( gl_FragCoord.xy / 96.0, p.fragCoord.y / 96.0 ) * float( gl_FrontFacing );
	if ( number == 6 ) return vec3( vFrame[ 1 ], vCorners[ 1 ].y );
	if ( number == 7 ) return vec3( vAbsent, vCorners[ 0 ] );
	vec4 clip = projectionMatrix * viewMatrix * vec4( p.worldPosition, 1.0 );
	return vec3( fract( 10.0 * clip.z / clip.w ), fract( 10.0 * gl_FragCoord.z ), p.depth / 8.0 );
}

void finish( inout Pixel p ) {
	ivec2 cell = ivec2( 3.0 * p.uv );
	p.color.rgb = tile( cell.x + 3 * cell.y, fract( 3.0 * p.uv ), p, vec2( dFdx( p.uv.x ), dFdy( p.uv.y ) ) );
}
