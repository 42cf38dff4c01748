#ifdef USE_FOG
	// How far the point is in front of the camera's plane.
	varying float vFogDepth;
#endif
