// A surface that curves within one pixel scatters light as a rougher one does.
float geometryRoughness = max3( max( abs( dFdx( nonPerturbedNormal ) ), abs( dFdy( nonPerturbedNormal ) ) ) );

PhysicalMaterial material;
material.diffuseColor = diffuseColor.rgb;
material.roughness = min( max( roughnessFactor, 0.045 ) + geometryRoughness, 1.0 );
material.metalness = metalnessFactor;
// An index of refraction of 1.5 reflects 4% head on.
material.specularColor = vec3( 0.04 );
material.specularColorBlended = mix( material.specularColor, material.diffuseColor, material.metalness );
material.dfg = singleBounceAlbedo( material.roughness, isOrthographic ? normal.z : dot( normal, normalize( vViewPosition ) ) );
