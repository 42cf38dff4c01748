#define BANDS 2
#define FADED
precision highp float;
varying vec2 vUv;
struct Band { float width; };
uniform Band band;
uniform vec3 tint;
uniform vec3 ink;

void main() {
	vec3 color = ink.bgr ;
float stripe = step( band.width, fract( vUv.x * float( BANDS ) ) );
#ifdef FADED
	color *= 0.5 * 0.5;
#endif

color.b *= 0.75;

color *= mix( tint, vec3( 0.5 ), stripe );
	gl_FragColor = vec4( color, 1.0 );
}
