#ifdef FADED
	color *= 0.5;
#endif
