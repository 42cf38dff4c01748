#include <common>
#include <bsdfs>
#include <lights_pars_begin>
#include <fog_pars_fragment>
uniform vec2 mine;
void main() {
	gl_FragColor = vec4( mine + ambientLightColor.rg, 0.0, 1.0 );
	#include <fog_fragment>
}
