#ifdef FOG_EXP2
	float fogFactor = 1.0 - exp( - pow2( fogDensity * vFogDepth ) );
#elif defined( USE_FOG )
	float fogFactor = smoothstep( fogNear, fogFar, vFogDepth );
#endif
#ifdef USE_FOG
	gl_FragColor.rgb += fogFactor * ( fogColor - gl_FragColor.rgb );
#endif
