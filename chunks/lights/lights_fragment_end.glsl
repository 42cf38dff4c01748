RE_IndirectDiffuse( irradiance, geometryPosition, geometryNormal, geometryViewDir, geometryClearcoatNormal, material, reflectedLight );

#ifdef STANDARD
	vec3 radiance = getIndirectLightRadiance( reflect( - geometryViewDir, geometryNormal ), geometryNormal, material.roughness );
	reflectedLight.indirectSpecular += radiance * mix(
		specularAlbedo( material.specularColor, material.dfg ),
		specularAlbedo( material.diffuseColor, material.dfg ),
		material.metalness
	);
#endif
