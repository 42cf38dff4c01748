// A surface that looks equally bright from everywhere.
struct LambertMaterial { vec3 diffuseColor; };

#define RE_Direct RE_Direct_Lambert
void RE_Direct_Lambert( IncidentLight light, vec3 point, vec3 n, vec3 v, vec3 coat, LambertMaterial material, inout ReflectedLight reflectedLight ) {
	reflectedLight.directDiffuse += max( dot( n, light.direction ), 0.0 ) * light.color * BRDF_Lambert( material.diffuseColor );
}

#define RE_IndirectDiffuse RE_IndirectDiffuse_Lambert
void RE_IndirectDiffuse_Lambert( vec3 irradiance, vec3 point, vec3 n, vec3 v, vec3 coat, LambertMaterial material, inout ReflectedLight reflectedLight ) {
	reflectedLight.indirectDiffuse += BRDF_Lambert( material.diffuseColor ) * irradiance;
}
