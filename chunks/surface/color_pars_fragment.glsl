#ifdef USE_COLOR
	varying vec4 vColor;
#endif
