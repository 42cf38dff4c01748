// A ring of light that ripples around each pole. Change it while the page is open.
uniform float time;
layout( color ) uniform vec3 color = vec3( 0.02, 1.0, 0.04 );
layout( min = 0.3, max = 0.95 ) uniform float latitude = 0.8;
layout( min = 0.0, max = 0.2 ) uniform float width = 0.06;

void finish( inout Pixel p ) {
	vec3 direction = normalize( p.localPosition );
	float ripple = 0.02 * sin( 7.0 * atan( direction.z, direction.x ) + time );
	float away = abs( abs( direction.y ) - latitude + ripple );
	float glow = max( 1.0 - away / max( width, 1e-6 ), 0.0 );
	p.color = mix( p.color, vec4( color, 0.9 ), glow * glow );
}
