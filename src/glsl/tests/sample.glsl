precision highp float;
#define TAU 6.2831853
#define remap( x, low, high ) ( ( ( x ) - ( low ) ) / ( ( high ) - ( low ) ) )

#ifdef WIDE
	#define Weight vec2
	const int TAPS = 4;
#else
	#define Weight float
	const int TAPS = 2;
#endif

#ifdef COARSE
	precision mediump float;
#endif

struct Lamp {
	vec3 color;
	#if defined( WIDE ) && TAPS_KNOWN
		float reach;
	#endif
	Weight weights[ TAPS ];
};

uniform Lamp lamps[ 2 ];
uniform sampler2D mask;
#ifndef NO_TIME
	uniform float time;
#endif
varying vec2 vUv;

float wave( float phase );
#ifdef OVERLOADED
	float wave( int turns ) { return float( turns ) * TAU; }
#endif

vec3 shade( const in Lamp lamp, inout float total ) {
	vec3 sum = vec3( 0.0 );
	for ( int i = 0; i < TAPS; i ++ ) {
		if ( total > 4.0 ) break; else total += length( lamp.weights[ i ] );
		sum += lamp.color * remap( total, 0.0, 4.0 );
	}
	return sum * length( lamp.weights[ 1 ] );
}

float wave( float phase ) {
	/* Half a turn
	#ahead. */
	return 0.5 + 0.5 * sin( phase + time );
}

void main() {
	float total = 0.0;
	vec3 color = shade( lamps[ 0 ], total ) + shade( lamps[ 1 ], total );
	#ifdef COARSE
		color *= wave( 1 );
	#endif
	if ( texture2D( mask, vUv ).a < 0.1 ) {
		discard;
	}
	gl_FragColor = vec4( color * wave( vUv.x ), 1.0 );
}
