#define PHONG

uniform vec3 diffuse, emissive, specular;
uniform float opacity, shininess;

#include <surface_pars_fragment>
#include <lit_pars_fragment>
#include <lights_phong_pars_fragment>
#include <clipping_planes_pars_fragment>

void main() {
	vec3 totalEmissiveRadiance = emissive;
	#include <surface_fragment>
	#include <specularmap_fragment>
	#include <normal_fragment_begin>
	#include <normal_fragment_maps>
	#include <emissivemap_fragment>
	#include <lights_phong_fragment>
	#include <lit_fragment>
	#include <finish_fragment>
}
