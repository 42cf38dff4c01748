// A matte surface with a highlight.
struct BlinnPhongMaterial { vec3 diffuseColor, specularColor; float specularShininess, specularStrength; };

// Blinn's lobe, scaled by ( power + 2 ) / 8 pi so that a tighter highlight is a brighter one.
vec3 BRDF_BlinnPhong( vec3 l, vec3 v, vec3 n, vec3 headOn, float power ) {
	vec3 h = normalize( l + v );
	float lobe = ( power + 2.0 ) / ( 8.0 * PI ) * pow( max( dot( n, h ), EPSILON ), power );
	return lobe * F_Schlick( headOn, 1.0, saturate( dot( v, h ) ) );
}

#define RE_Direct RE_Direct_BlinnPhong
void RE_Direct_BlinnPhong( IncidentLight light, vec3 point, vec3 n, vec3 v, vec3 coat, BlinnPhongMaterial material, inout ReflectedLight reflectedLight ) {
	vec3 highlight = BRDF_BlinnPhong( light.direction, v, n, material.specularColor, material.specularShininess );
	vec3 irradiance = max( dot( n, light.direction ), 0.0 ) * light.color;
	reflectedLight.directSpecular += material.specularStrength * highlight * irradiance;
	reflectedLight.directDiffuse += BRDF_Lambert( material.diffuseColor ) * irradiance;
}

#define RE_IndirectDiffuse RE_IndirectDiffuse_BlinnPhong
void RE_IndirectDiffuse_BlinnPhong( vec3 irradiance, vec3 point, vec3 n, vec3 v, vec3 coat, BlinnPhongMaterial material, inout ReflectedLight reflectedLight ) {
	reflectedLight.indirectDiffuse += BRDF_Lambert( material.diffuseColor ) * irradiance;
}
