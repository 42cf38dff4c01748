#ifndef FLAT_SHADED
	varying vec3 vNormal;
#endif
