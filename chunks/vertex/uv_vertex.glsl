#ifdef USE_UV
	vUv = uv;
#endif
#ifdef USE_MAP
	vMapUv = mat3x2( mapTransform ) * vec3( uv, 1.0 );
#endif
#ifdef USE_NORMALMAP
	vNormalMapUv = mat3x2( normalMapTransform ) * vec3( uv, 1.0 );
#endif
#ifdef USE_EMISSIVEMAP
	vEmissiveMapUv = mat3x2( emissiveMapTransform ) * vec3( uv, 1.0 );
#endif
