// `normal` has unit length, is in view space, and points out of the face that is seen.
float faceDirection = 2.0 * float( gl_FrontFacing ) - 1.0;
#ifdef FLAT_SHADED
	vec3 normal = normalize( cross( dFdx( vViewPosition ), dFdy( vViewPosition ) ) );
#elif defined( DOUBLE_SIDED )
	vec3 normal = faceDirection * normalize( vNormal );
#else
	vec3 normal = normalize( vNormal );
#endif
vec3 nonPerturbedNormal = normal;

#ifdef USE_NORMALMAP
	mat3 tbn = getTangentFrame( - vViewPosition, normal, vNormalMapUv );
	// A bump on the front is a dent on the back.
	#ifdef DOUBLE_SIDED
		tbn = mat3( faceDirection * tbn[ 0 ], faceDirection * tbn[ 1 ], normal );
	#elif defined( FLIP_SIDED )
		tbn = mat3( - tbn[ 0 ], - tbn[ 1 ], normal );
	#endif
#endif
