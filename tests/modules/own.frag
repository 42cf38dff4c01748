#include <common>
#include <bsdfs>
#include <lights_pars_begin>
uniform vec2 mine;
void main() {
	gl_FragColor = vec4( mine + ambientLightColor.rg, 0.0, 1.0 );
}
