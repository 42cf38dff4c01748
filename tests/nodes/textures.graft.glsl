struct Layer { sampler2D map; float gain; };

uniform sampler2D repeated, nearest, floats, drawn;
uniform samplerCube cube;
uniform highp sampler3D solid;
uniform highp sampler2DArray stack;
uniform highp isampler2D whole;
uniform Layer layers[ 2 ];

varying vec3 vSampled;

vec4 twice( sampler2D map, vec2 at ) {
	return texture2D( map, 2.0 * at );
}

void vertex( inout Vertex v ) {
	vSampled = texture( repeated, 0.2 + 0.5 * v.uv ).rgb;
}

vec3 tile( int number, vec2 at ) {
	switch ( number ) {
		case 0: return twice( repeated, at ).rgb;
		case 1: return twice( nearest, at - 0.26 ).rgb;
		case 2: return texture( floats, at ).rgb;
		case 3: return texture( drawn, at ).rgb;
		case 4: return texelFetch( drawn, ivec2( at * vec2( textureSize( drawn, 0 ) ) ), 0 ).rgb;
		case 5: return texture( cube, vec3( 4.0 * at - 2.0, 1.0 ) ).rgb;
		case 6: return texture( solid, vec3( at, 0.4 ) ).rgb;
		case 7: return texture( stack, vec3( at, 1.0 ) ).rgb * float( textureSize( stack, 0 ).z ) / 4.0;
		case 8: return vec3( texture( whole, at ).rgb ) / 255.0;
		case 9: return layers[ 0 ].gain * texture( layers[ 0 ].map, at ).rgb + layers[ 1 ].gain * texture( layers[ 1 ].map, at ).rgb;
		case 10: return textureLod( repeated, at, 1.0 ).rgb;
		case 11: return textureGrad( repeated, at, vec2( 0.5, 0.0 ), vec2( 0.0, 0.5 ) ).rgb;
		case 12: return textureLodOffset( repeated, at, 0.0, ivec2( 1, - 2 ) ).rgb;
		case 13: return textureProjLod( repeated, vec3( at, 2.0 ), 0.0 ).rgb;
		case 14: return texelFetchOffset( nearest, ivec2( 2.0 * at ), 0, ivec2( 1, 2 ) ).rgb;
	}
	return vSampled;
}

void surface( inout Surface s ) {
	ivec2 cell = ivec2( 4.0 * s.uv );
	s.color.rgb = tile( cell.x + 4 * cell.y, fract( 4.0 * s.uv ) );
}
