#ifdef USE_FOG
	varying float vFogDepth;
	// In the colour space of the output, since fog comes after the conversion.
	uniform vec3 fogColor;
	uniform float fogNear, fogFar, fogDensity;
#endif
