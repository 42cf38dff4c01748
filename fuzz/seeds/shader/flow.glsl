#version 300 es
precision highp float;
struct Wave { vec2 direction; float height[2]; bool on; };
uniform Wave waves[2];
uniform int n;
uniform uint bits;
uniform mat2 turn;
const vec3 TINTS[2] = vec3[2]( vec3( 1.0 ), vec3( 0.5, 2.0, 3.0 ) );
float total = 1.0;
out vec4 color;
float bump( inout Wave w, out vec2 v, const in int i ) {
	v = w.direction * turn;
	w.height[i] += 1.0;
	if ( w == waves[i] ) return 0.0;
	total++;
}
void main() {
	Wave w = waves[n];
	vec4 v = vec4( TINTS[n], 1 );
	ivec2 k = ivec2( 3, 4 ) / n + 7 % 2;
	mat3 m = mat3( turn ) * 2.0;
	for ( int i = 0; i < 4 && w.on; i++ ) {
		switch ( i >> 1 ) {
			case 0: v.xy += bump( w, v.zw, i );
			case 1: if ( v[i] > 0.5 ) continue; break;
			default: m[i][k.x++] -= 1.0 / 3.0;
		}
	}
	do { k.yx -= 1; } while ( bool( k.y ) ^^ ( bits << 2u ) == 8u );
	while ( bool more = total < 3.0 ) { total *= more ? 2.0 : ( v.x, 1.5 ); }
	v.xyz = mix( inverse( m ) * v.xyz, clamp( v.wzy, 0.0, 1.0 ), smoothstep( 0.0, 1.0, pow( v.x, 2.0 ) ) );
	color = v * modf( total, v.y ) + float( TINTS.length() ) + vec4( lessThan( v, vec4( 2.0 ) ) );
}
