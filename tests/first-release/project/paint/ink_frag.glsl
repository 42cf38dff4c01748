uniform vec3 ink;

void main() {
	vec3 color = ink;
	#include <fade_fragment>
	gl_FragColor = vec4( color, 1.0 );
}
