#ifdef USE_ALPHATEST
	if ( diffuseColor.a < alphaTest ) discard;
#endif
