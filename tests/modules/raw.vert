#version 100
uniform mat4 projectionMatrix, modelViewMatrix;
attribute vec3 position;
void main() {
	gl_Position = projectionMatrix * modelViewMatrix * vec4( position, 1.0 );
}
