// The normal in view space, not yet of unit length.
#ifdef USE_INSTANCING
	vec3 transformedNormal = normalMatrix * ( objectNormal * inverse( mat3( instanceMatrix ) ) );
#else
	vec3 transformedNormal = normalMatrix * objectNormal;
#endif
#ifdef FLIP_SIDED
	transformedNormal *= - 1.0;
#endif
