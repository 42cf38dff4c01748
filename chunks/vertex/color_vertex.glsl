#ifdef USE_COLOR_ALPHA
	vColor = color;
#elif defined( USE_COLOR )
	vColor = vec4( color, 1.0 );
#elif defined( USE_INSTANCING_COLOR )
	vColor = vec4( 1.0 );
#endif
#ifdef USE_INSTANCING_COLOR
	vColor *= vec4( instanceColor, 1.0 );
#endif
