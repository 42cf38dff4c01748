ReflectedLight reflectedLight;
reflectedLight.directDiffuse = reflectedLight.indirectDiffuse = vec3( 0.0 );
reflectedLight.directSpecular = reflectedLight.indirectSpecular = vec3( 0.0 );

#include <lights_fragment_begin>
#include <lights_fragment_maps>
#include <lights_fragment_end>
#include <aomap_fragment>

vec3 totalDiffuse = reflectedLight.directDiffuse + reflectedLight.indirectDiffuse;
vec3 totalSpecular = reflectedLight.directSpecular + reflectedLight.indirectSpecular;
vec3 outgoingLight = totalDiffuse + totalSpecular + totalEmissiveRadiance;
