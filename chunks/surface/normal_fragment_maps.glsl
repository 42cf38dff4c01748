#ifdef USE_NORMALMAP
	vec3 mapN = vec3( normalScale, 1.0 ) * ( 2.0 * texture2D( normalMap, vNormalMapUv ).xyz - 1.0 );
	normal = normalize( tbn * mapN );
#endif
