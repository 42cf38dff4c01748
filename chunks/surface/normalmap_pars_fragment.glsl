#ifdef USE_NORMALMAP
	uniform sampler2D normalMap;
	uniform vec2 normalScale;

	// The directions along the surface in which u and v grow, and the normal: Schüler's cotangent frame,
	// which needs no tangents in the mesh.
	mat3 getTangentFrame( vec3 point, vec3 up, vec2 coordinates ) {
		mat2x3 dual = mat2x3( cross( dFdy( point ), up ), cross( up, dFdx( point ) ) );
		mat2x3 gradients = dual * transpose( mat2( dFdx( coordinates ), dFdy( coordinates ) ) );
		float longest = max( length( gradients[ 0 ] ), length( gradients[ 1 ] ) );
		if ( longest > 0.0 ) gradients /= longest;
		return mat3( gradients[ 0 ], gradients[ 1 ], up );
	}
#endif
