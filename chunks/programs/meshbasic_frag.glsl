uniform vec3 diffuse;
uniform float opacity;

#include <surface_pars_fragment>
#include <clipping_planes_pars_fragment>

void main() {
	#include <surface_fragment>
	#include <aomap_fragment>
	vec3 outgoingLight = diffuseColor.rgb;
	#include <finish_fragment>
}
