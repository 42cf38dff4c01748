// GGX microfacets over a matte base, which gets the light that they do not reflect.
struct PhysicalMaterial {
	vec3 diffuseColor;
	float roughness, metalness;
	// The head-on reflectance of the part that is no metal, and of the whole.
	vec3 specularColor, specularColorBlended;
	// See singleBounceAlbedo.
	vec2 dfg;
};

// The GGX distribution (Walter et al. 2007) times the height-correlated Smith visibility (Heitz 2014).
float microfacetLobe( vec3 l, vec3 v, vec3 n, float roughness ) {
	float alpha2 = pow4( roughness );
	vec2 cosines = saturate( vec2( dot( n, l ), dot( n, v ) ) );
	float masking = dot( cosines.yx, sqrt( mix( cosines * cosines, vec2( 1.0 ), alpha2 ) ) );
	float spread = mix( 1.0, alpha2, pow2( saturate( dot( n, normalize( l + v ) ) ) ) );
	return alpha2 / ( PI2 * spread * spread * max( masking, EPSILON ) );
}

// The share of even light that the facets send to the eye in one bounce is x * headOn + y (Karis 2013).
// The matrices are least-squares fits to that integral, and are within 0.012 of it up to 78 degrees from
// the normal. three.js has a 16 x 16 table instead, whose range the clamps repeat.
vec2 singleBounceAlbedo( float roughness, float cosine ) {
	const mat4 TOTAL = mat4(
		1.643, - 2.738, 3.984, - 2.012,
		- 4.889, 20.029, - 28.671, 12.029,
		8.392, - 35.134, 47.347, - 19.885,
		- 4.128, 17.304, - 19.565, 6.215
	);
	const mat4 GRAZING = mat4(
		1.128, - 3.631, 4.110, - 1.569,
		- 0.574, 6.003, - 7.593, 2.269,
		1.258, - 10.163, 0.594, 6.305,
		- 0.805, 7.260, 9.404, - 8.193
	);
	float r = clamp( roughness, 1.0 / 32.0, 31.0 / 32.0 ), c = clamp( cosine, 1.0 / 32.0, 31.0 / 32.0 );
	float k = c / ( c + r * r );
	vec4 rs = vec4( 1.0, r, r * r, r * r * r ), ks = vec4( 1.0, k, k * k, k * k * k );
	float total = min( dot( rs, TOTAL * ks ), 1.0 );
	float grazing = max( dot( rs, GRAZING * ks ), 0.0 ) * pow( 1.0 - c, 5.0 );
	return vec2( total - grazing, grazing );
}

// The same after any number of bounces: a geometric series (Fdez-Aguera 2019).
vec3 specularAlbedo( vec3 headOn, vec2 dfg ) {
	vec3 meanFresnel = mix( headOn, vec3( 1.0 ), 1.0 / 21.0 );
	return ( dfg.x * headOn + dfg.y ) / ( 1.0 - ( 1.0 - dfg.x - dfg.y ) * meanFresnel );
}

// The ambient and hemisphere lights as a distant sky, seen in a rough mirror.
vec3 getIndirectLightRadiance( vec3 mirrored, vec3 n, float roughness ) {
	vec3 sky = ambientLightColor;
	#if NUM_HEMI_LIGHTS > 0
		// The lobe widens and leans towards the normal as the surface roughens.
		vec3 axis = normalize( mix( mirrored, n, pow4( roughness ) ) );
		float width = 2.0 - 2.0 / ( 1.0 + roughness * roughness );
		for ( int i = 0; i < NUM_HEMI_LIGHTS; i ++ ) {
			float height = dot( axis, hemisphereLights[ i ].direction );
			// The horizon is never sharper than a pixel.
			float pixel = length( vec2( dFdx( height ), dFdy( height ) ) );
			float blur = max( sqrt( mix( width * width, 1.0, height * height ) ), 0.5 * pixel );
			sky += mix( hemisphereLights[ i ].groundColor, hemisphereLights[ i ].skyColor, 0.5 + 0.5 * height / blur );
		}
	#endif
	return sky / PI;
}

#define RE_Direct RE_Direct_Physical
void RE_Direct_Physical( IncidentLight light, vec3 point, vec3 n, vec3 v, vec3 coat, PhysicalMaterial material, inout ReflectedLight reflectedLight ) {
	vec3 irradiance = max( dot( n, light.direction ), 0.0 ) * light.color;
	float facetCosine = saturate( dot( v, normalize( light.direction + v ) ) );

	// Light that bounces between facets comes out in the shape of the first bounce (Turquin 2019).
	float lost = 1.0 / ( material.dfg.x + material.dfg.y ) - 1.0;
	vec3 mirrored = F_Schlick( material.specularColorBlended, 1.0, facetCosine ) * ( 1.0 + lost * material.specularColorBlended );
	reflectedLight.directSpecular += microfacetLobe( light.direction, v, n, max( material.roughness, 0.045 ) ) * mirrored * irradiance;

	vec3 entering = ( 1.0 - material.metalness ) * ( 1.0 - F_Schlick( material.specularColor, 1.0, facetCosine ) );
	reflectedLight.directDiffuse += entering * BRDF_Lambert( material.diffuseColor ) * irradiance;
}

#define RE_IndirectDiffuse RE_IndirectDiffuse_Physical
void RE_IndirectDiffuse_Physical( vec3 irradiance, vec3 point, vec3 n, vec3 v, vec3 coat, PhysicalMaterial material, inout ReflectedLight reflectedLight ) {
	vec3 entering = ( 1.0 - material.metalness ) * ( 1.0 - specularAlbedo( material.specularColor, material.dfg ) );
	reflectedLight.indirectDiffuse += entering * BRDF_Lambert( material.diffuseColor ) * irradiance;
}
