#ifdef USE_COLOR
	diffuseColor *= vColor;
#endif
