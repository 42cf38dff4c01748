attribute vec4 position;
uniform mat3 bones[4];
varying vec2 vUv;
void main() {
	vUv = ( bones[int( position.w )] * position.xyz ).xy;
	gl_Position = position;
}
//--
#extension GL_OES_standard_derivatives : enable
#extension GL_EXT_draw_buffers : require
precision mediump float;
uniform sampler2D maps[2];
uniform bool on[2];
varying vec2 vUv;
void main() {
	vec4 sum = vec4( gl_DepthRange.far );
	for ( int i = 0; i < 2; i += 1 ) {
		if ( on[i] ) sum += texture2D( maps[i], vUv, 1.0 );
		gl_FragData[1] = sum;
	}
	for ( float f = 1.0; f > 0.0; f -= 0.25 ) sum.x = mod( sum.y, f );
	gl_FragData[0] = sum * dFdy( vUv.x );
}
