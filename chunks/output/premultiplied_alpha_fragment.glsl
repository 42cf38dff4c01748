#ifdef PREMULTIPLIED_ALPHA
	gl_FragColor = vec4( gl_FragColor.a * gl_FragColor.rgb, gl_FragColor.a );
#endif
