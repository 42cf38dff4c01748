#include <emissivemap_pars_fragment>
#include <lights_pars_begin>
#include <normal_pars_fragment>
#include <normalmap_pars_fragment>
