#ifdef OPAQUE
	// Alpha has done its work in the alpha test, and must not reach the canvas.
	diffuseColor.a = 1.0;
#endif
gl_FragColor = vec4( outgoingLight, diffuseColor.a );
