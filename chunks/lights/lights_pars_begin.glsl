// Positions and directions are in view space, and a direction points towards its light.
// A colour is linear, and already multiplied by the light's intensity.

uniform vec3 ambientLightColor;

// A power law, faded out at `range` unless that is zero (Karis 2013). Nothing is more than 100 times as
// bright as at a distance of 1.
float getDistanceAttenuation( float away, float range, float decay ) {
	float fade = range > 0.0 ? max( 1.0 - pow4( away / range ), 0.0 ) : 1.0;
	return fade * fade * min( pow( away, - decay ), 100.0 );
}

// 0 outside the cone and 1 inside the penumbra. With no penumbra the two cosines are equal, where
// smoothstep is not defined.
float getSpotAttenuation( float coneCos, float penumbraCos, float angleCos ) {
	return smoothstep( coneCos, max( penumbraCos, coneCos + EPSILON ), angleCos );
}

#if NUM_DIR_LIGHTS > 0
	struct DirectionalLight { vec3 direction, color; };
	uniform DirectionalLight directionalLights[ NUM_DIR_LIGHTS ];

	void getDirectionalLightInfo( DirectionalLight source, out IncidentLight arriving ) {
		arriving = IncidentLight( source.color, source.direction, true );
	}
#endif

#if NUM_POINT_LIGHTS > 0
	struct PointLight { vec3 position, color; float distance, decay; };
	uniform PointLight pointLights[ NUM_POINT_LIGHTS ];

	void getPointLightInfo( PointLight source, vec3 point, out IncidentLight arriving ) {
		float away = distance( source.position, point );
		float share = getDistanceAttenuation( away, source.distance, source.decay );
		arriving = IncidentLight( share * source.color, ( source.position - point ) / away, share > 0.0 );
	}
#endif

#if NUM_SPOT_LIGHTS > 0
	struct SpotLight { vec3 position, direction, color; float distance, decay, coneCos, penumbraCos; };
	uniform SpotLight spotLights[ NUM_SPOT_LIGHTS ];

	void getSpotLightInfo( SpotLight source, vec3 point, out IncidentLight arriving ) {
		float away = distance( source.position, point );
		vec3 towards = ( source.position - point ) / away;
		float share = getSpotAttenuation( source.coneCos, source.penumbraCos, dot( towards, source.direction ) )
			* getDistanceAttenuation( away, source.distance, source.decay );
		arriving = IncidentLight( share * source.color, towards, share > 0.0 );
	}
#endif

#if NUM_HEMI_LIGHTS > 0
	struct HemisphereLight { vec3 direction, skyColor, groundColor; };
	uniform HemisphereLight hemisphereLights[ NUM_HEMI_LIGHTS ];

	vec3 getHemisphereLightIrradiance( HemisphereLight source, vec3 facing ) {
		float height = dot( facing, source.direction );
		return 0.5 * ( ( 1.0 + height ) * source.skyColor + ( 1.0 - height ) * source.groundColor );
	}
#endif
