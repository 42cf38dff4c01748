#if defined( USE_COLOR ) || defined( USE_INSTANCING_COLOR )
	// The vertex's colour times the instance's.
	varying vec4 vColor;
#endif
