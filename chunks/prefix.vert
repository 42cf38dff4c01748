#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;

// Chunks and patches are written with the words of GLSL ES 1.00.
#define attribute in
#define varying out
#define texture2D texture

uniform mat4 modelMatrix, viewMatrix, modelViewMatrix, projectionMatrix;
uniform mat3 normalMatrix;
uniform vec3 cameraPosition;
uniform bool isOrthographic;

in vec3 position, normal;
in vec2 uv;

#ifdef USE_COLOR_ALPHA
	in vec4 color;
#elif defined( USE_COLOR )
	in vec3 color;
#endif
#ifdef USE_INSTANCING
	in mat4 instanceMatrix;
#endif
#ifdef USE_INSTANCING_COLOR
	in vec3 instanceColor;
#endif
