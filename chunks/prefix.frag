#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;

// Chunks and patches are written with the words of GLSL ES 1.00.
#define varying in
#define texture2D texture
#define textureCube texture
#define gl_FragColor pc_fragColor

// As in three.js, this stage knows nothing of instances, and sees their colours as vertex colours.
#if defined( USE_INSTANCING_COLOR ) && ! defined( USE_COLOR )
	#define USE_COLOR
#endif
#undef USE_INSTANCING
#undef USE_INSTANCING_COLOR

uniform mat4 viewMatrix;
uniform vec3 cameraPosition;
uniform bool isOrthographic;

layout( location = 0 ) out vec4 pc_fragColor;

// The sRGB curve of IEC 61966-2-1, from light to signal and back.
vec4 sRGBTransferOETF( vec4 light ) {
	vec3 curved = 1.055 * pow( max( light.rgb, 0.0031308 ), vec3( 1.0 / 2.4 ) ) - 0.055;
	return vec4( min( 12.92 * light.rgb, curved ), light.a );
}

vec4 sRGBTransferEOTF( vec4 signal ) {
	vec3 curved = pow( ( max( signal.rgb, 0.04045 ) + 0.055 ) / 1.055, vec3( 2.4 ) );
	return vec4( mix( signal.rgb / 12.92, curved, step( 0.04045, signal.rgb ) ), signal.a );
}

vec4 linearToOutputTexel( vec4 light ) {
	#ifdef SRGB_OUTPUT
		return sRGBTransferOETF( light );
	#else
		return light;
	#endif
}

// Rec. 709 weights.
float luminance( vec3 light ) {
	return 0.2126 * light.r + 0.7152 * light.g + 0.0722 * light.b;
}
