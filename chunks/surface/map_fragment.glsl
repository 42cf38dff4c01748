#ifdef USE_MAP
	// An sRGB texture is decoded by its sampler.
	vec4 sampledDiffuseColor = texture2D( map, vMapUv );
	diffuseColor *= sampledDiffuseColor;
#endif
